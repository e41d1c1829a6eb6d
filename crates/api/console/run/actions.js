// What can be done to a run.

/** @import {Graph, Run} from '../types.js' */
import { call, may, query, request } from '../api.js';
import { h } from '../dom.js';
import { once } from '../once.js';
import { budgetFields } from '../pages/budget.js';
import { fieldFor, form } from '../schema/form.js';
import { fieldOf, payloadShape, shapeOf } from '../schema/read.js';
import { action, dialog, graveAction } from '../widgets.js';
import { cacheButton } from './cache.js';

/** @param {string} run @param {string} verb @param {() => void} done */
export function steer(run, verb, done) {
  return () => call('POST', `/v1/runs/${run}/${verb}`).then(done);
}

/** @param {Run} run @param {() => void} done */
function budgetButton({ id, budget }, done) {
  const ask = () => {
    const fields = budgetFields('budget', budget);
    const send = () => call('POST', `/v1/runs/${id}/budget`, fields.value()).then(() => asking.close()).then(done);
    const help = h('p', { class: 'help' }, 'The most that it and its children spend in all before it asks. Leave both empty for no limit.');
    const asking = dialog('The budget of this run', form([help, fields.element], 'Save', send));
  };
  return h('button', { type: 'button', onclick: ask }, 'Budget');
}

/** Where the input has a field for an earlier run, a link that starts from this one. @param {Run} run @param {Graph} [graph] */
function reviseLink({ id, workflow, status }, graph) {
  const shape = shapeOf(graph?.input_schema);
  const name = Object.keys(shape.properties ?? {}).find((field) => fieldOf(shape, field).hints.takes === 'run');
  return name && status === 'succeeded' && may('submitter') && h('a', { class: 'button', href: `/start${query({ workflow, field: name, run: id })}` }, 'Revise');
}

/** @param {Run} run @param {() => void} done @param {Graph} [graph] */
export function runButtons(run, done, graph) {
  const { id, status, workflow, parent_id: parent } = run;
  const isOver = ['succeeded', 'failed', 'cancelled'].includes(status);
  const steering = [
    status === 'failed' && !parent && action('Retry', steer(id, 'retry', done), 'primary'),
    status === 'paused' ? action('Resume', steer(id, 'resume', done), 'primary') : !isOver && action('Pause', steer(id, 'pause', done)),
    status === 'succeeded' && cacheButton(id),
    !isOver && !parent && budgetButton(run, done),
    !isOver && graveAction('Cancel the run', 'Its running steps are stopped and its reviews are closed. It cannot be resumed.', steer(id, 'cancel', done)),
  ];
  const again = isOver && may('submitter') && h('a', { class: 'button', href: `/start?workflow=${workflow}&like=${id}` }, 'Start one like it');
  return h('div', { class: 'buttons' }, may('admin') && steering, reviseLink(run, graph), again);
}

/** @param {string} run @param {string} name @param {() => Promise<Graph | undefined>} graph @param {() => void} done */
export function signalButton(run, name, graph, done) {
  const ask = async () => {
    const payload = fieldFor(payloadShape(await graph(), name).root, 'payload');
    const send = async () => {
      const path = `/v1/runs/${run}/signals/${encodeURIComponent(name)}`;
      await once(path, (key) => request('POST', path, payload.value(), { 'idempotency-key': key }));
      asking.close();
      done();
    };
    const asking = dialog(`Send the signal “${name}”`, form(payload.element, 'Send', send));
  };
  return action('Send the signal', ask, 'primary');
}
