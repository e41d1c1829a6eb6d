// What can be done to a run.

/** @import {Graph, Run, Step} from '../types.js' */
import { call, may } from '../api.js';
import { h } from '../dom.js';
import { field } from '../schema/fields.js';
import { fieldFor, form } from '../schema/form.js';
import { payloadShape, shapeOf } from '../schema/read.js';
import { action, dialog, graveAction } from '../widgets.js';

/** @param {string} run @param {string} verb @param {() => void} done */
export function steer(run, verb, done) {
  return () => call('POST', `/v1/runs/${run}/${verb}`).then(done);
}

/** @param {Pick<Run, 'id' | 'status' | 'workflow' | 'parent_id'>} run @param {() => void} done */
export function runButtons({ id, status, workflow, parent_id: parent }, done) {
  const isOver = ['succeeded', 'failed', 'cancelled'].includes(status);
  const steering = [
    status === 'failed' && !parent && action('Retry', steer(id, 'retry', done), 'primary'),
    status === 'paused' ? action('Resume', steer(id, 'resume', done), 'primary') : !isOver && action('Pause', steer(id, 'pause', done)),
    !isOver && graveAction('Cancel the run', 'Its running steps are stopped and its reviews are closed. It cannot be resumed.', steer(id, 'cancel', done)),
  ];
  const again = isOver && may('submitter') && h('a', { class: 'button', href: `/start?workflow=${workflow}&like=${id}` }, 'Start one like it');
  return h('div', { class: 'buttons' }, may('admin') && steering, again);
}

/** @param {string} run @param {Step} step */
export function forkButton(run, step) {
  const ask = () => {
    const shape = shapeOf({ description: 'A merge patch of the state, such as {"topic": "Tides"}.' });
    const patch = field({ shape, path: 'patch', title: 'Changes', isRequired: false, draft: '' });
    const send = async () => location.assign(`/runs/${(await call('POST', `/v1/runs/${run}/fork`, { step: step.id, patch: patch.value() })).id}`);
    const explained = h('p', {}, `A new run takes over all that came before ${step.node}, and does that step anew. This run stays as it is.`);
    dialog(`Fork from step ${step.id}`, form([explained, patch.element], 'Fork', send));
  };
  return h('button', { type: 'button', onclick: ask }, 'Fork from here');
}

/** @param {string} run @param {string} name @param {() => Promise<Graph | undefined>} graph @param {() => void} done */
export function signalButton(run, name, graph, done) {
  const ask = async () => {
    const payload = fieldFor(payloadShape(await graph(), name).root, 'payload');
    const send = async () => {
      await call('POST', `/v1/runs/${run}/signals/${encodeURIComponent(name)}`, payload.value());
      asking.close();
      done();
    };
    const asking = dialog(`Send the signal “${name}”`, form(payload.element, 'Send', send));
  };
  return action('Send the signal', ask, 'primary');
}
