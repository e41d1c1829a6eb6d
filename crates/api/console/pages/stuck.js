// The runs that stand still, each with its cause and its remedy.

/** @import {Graph, Stuck} from '../types.js' */
import { call, get, graphOf, may, workflows } from '../api.js';
import { h } from '../dom.js';
import { shortId } from '../format.js';
import { growingList, keepCurrent } from '../live.js';
import { signalButton, steer } from '../run/actions.js';
import { action, badge, dialog, facts, heading, labelled, select, time, withCode } from '../widgets.js';

/** @type {Record<string, string>} */
const VERBS = { wake: 'Try now', retry: 'Retry', resume: 'Resume' };

/** Does what the remedy's command would. @param {Stuck} stuck @param {Graph[]} graphs @param {() => void} done */
export function remedyButton({ remedy, workflow }, graphs, done) {
  const [, verb = 'worker', id, rest] = remedy.match(/^.* (wake|retry|resume|move|signal|decide|watch) ([0-9a-f-]{36}) ?(.*)$/) ?? [];
  switch (verb) {
    case 'decide':
      return h('a', { class: 'button primary', href: `/gates/${id}` }, 'Review');
    case 'watch':
      return h('a', { class: 'button', href: `/runs/${id}` }, 'Open that run');
    case 'signal': {
      const graphFor = async () => graphOf(graphs, await get(`/v1/runs/${id}`));
      return may('submitter') && signalButton(id, rest.split(' ')[0], graphFor, done);
    }
    case 'move': {
      const version = Number(rest.split(' ').at(-1));
      return may('admin') && action(`Move to version ${version}`, () => call('POST', `/v1/runs/${id}/move`, { version }).then(done), 'primary');
    }
    case 'worker': {
      const how = () => [h('p', {}, `A browser cannot start one. Run this on a machine that reaches the database and holds ${workflow}:`), h('pre', { class: 'command' }, remedy)];
      return h('button', { type: 'button', onclick: () => dialog('Start a worker', how()) }, 'Start a worker');
    }
    default:
      return may('admin') && action(VERBS[verb], steer(id, verb, done), 'primary');
  }
}

export async function stuckPage() {
  const graphs = await workflows();
  let soon = () => {};
  const refresh = () => soon();
  const patience = select([['0', 'any time'], ['3600', 'over an hour'], ['86400', 'over a day']], '3600');
  /** @param {Stuck} stuck */
  const row = (stuck) => {
    const run = h('a', { href: `/runs/${stuck.run_id}` }, `${stuck.workflow} ${shortId(stuck.run_id)}`);
    const cause = h('span', { class: 'about' }, facts(badge(stuck.reason), run, time(stuck.since)), h('span', {}, withCode(stuck.detail)));
    return h('div', { class: 'row', 'data-reason': stuck.reason }, cause, remedyButton(stuck, graphs, refresh));
  };
  const filter = () => ({ older_than: patience.value });
  const runs = growingList({ path: '/v1/stuck', filter, step: 50, keyOf: (stuck) => stuck.run_id, draw: row, empty: 'Nothing is stuck.', refresh });
  soon = await keepCurrent(runs.load);
  const filters = h('div', { class: 'filters', onchange: refresh }, labelled('Count decisions that have waited', patience));
  return [heading('Stuck', 'Runs that stand still, and what moves each on.', filters), h('div', { class: 'panel flush' }, runs.element)];
}
