// The runs that stand still, each with its cause and its remedy.

/** @import {Graph, Stuck} from '../types.js' */
import { call, get, graphOf, list, may, workflows } from '../api.js';
import { fill, h, region } from '../dom.js';
import { counted, shortId } from '../format.js';
import { growingList, keepCurrent } from '../live.js';
import { recalled, remember } from '../place.js';
import { signalButton, steer } from '../run/actions.js';
import { action, badge, confirmed, dialog, facts, heading, labelled, notice, select, time, withCode } from '../widgets.js';

/** @type {Record<string, string>} */
const VERBS = { wake: 'Try now', retry: 'Retry', resume: 'Resume' };

/** @param {string} remedy */
function commandOf(remedy) {
  const [, verb = 'worker', id, rest] = remedy.match(/^.* (wake|retry|resume|move|signal|decide|watch) ([0-9a-f-]{36}) ?(.*)$/) ?? [];
  return { verb, id, rest };
}

/** A traceback is left to the run's page. @param {Stuck} stuck */
const gist = ({ detail }) => withCode(detail.replace(/\s*\nTraceback [^]*/, ''));

/** The same for runs whose details differ only in ids, times and counts of attempts. @param {Stuck} stuck */
function causeOf({ workflow, reason, detail }) {
  return JSON.stringify([workflow, reason, detail.replaceAll(/[\da-f-]{36}|\d{4}-\d\d-\d\d[ T][\d:.]+|has failed [^,]+,/g, '')]);
}

/** One button for all the runs of `first`'s cause, also those that the list does not show yet. @param {Stuck} first @param {(said: HTMLElement) => void} done */
function remedyForAll(first, done) {
  const { verb } = commandOf(first.remedy);
  const all = async () => {
    /** @type {Stuck[]} */
    const like = (await list('/v1/stuck', { reason: first.reason }, Infinity)).items.filter((stuck) => causeOf(stuck) === causeOf(first));
    const ids = new Set(like.map(({ remedy }) => commandOf(remedy).id));
    if (!(await confirmed(`${VERBS[verb]}: ${counted(ids.size, 'run')}?`, 'They go on at once, and may spend money.', 'Yes, all of them'))) return;
    let moved = 0;
    for (const id of ids) await steer(id, verb, () => moved++)().catch((error) => error.status === 409 || Promise.reject(error));
    done(notice('good', `${counted(moved, 'run')} moved on.`, moved < ids.size && ' The others had changed in the meantime.'));
  };
  return h('div', { class: 'row' }, h('span', { class: 'about' }, facts(badge(first.reason), `Several runs of ${first.workflow}`), h('span', {}, gist(first))), action(`${VERBS[verb]}: all of them`, all, 'primary'));
}

/** Does what the remedy's command would. @param {Stuck} stuck @param {Graph[]} graphs @param {() => void} done */
export function remedyButton({ remedy, workflow }, graphs, done) {
  const { verb, id, rest } = commandOf(remedy);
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
  const patience = select([['0', 'any time'], ['3600', 'over an hour'], ['86400', 'over a day']], recalled('patience') ?? '3600');
  /** @param {Stuck} stuck */
  const row = (stuck) => {
    const run = h('a', { href: `/runs/${stuck.run_id}` }, stuck.title ?? `${stuck.workflow} ${shortId(stuck.run_id)}`);
    const cause = h('span', { class: 'about' }, facts(badge(stuck.reason), run, stuck.title && stuck.workflow, time(stuck.since)), h('span', {}, gist(stuck)));
    return h('div', { class: 'row', 'data-reason': stuck.reason }, cause, remedyButton(stuck, graphs, refresh));
  };
  const filter = () => ({ older_than: patience.value });
  const runs = growingList({ path: '/v1/stuck', filter, step: 50, keyOf: (stuck) => stuck.run_id, draw: row, empty: 'Nothing is stuck.', refresh });
  const said = h('div', { class: 'news', role: 'status' });
  /** @param {HTMLElement} outcome */
  const done = (outcome) => [fill(said, outcome), refresh()];
  const causes = region((/** @type {Stuck[]} */ firsts) => firsts.length > 0 && h('div', { class: 'panel flush rows news' }, firsts.map((first) => remedyForAll(first, done))));
  soon = await keepCurrent(async () => {
    /** @type {Stuck[]} */
    const mendable = (await runs.load()).filter(({ remedy }) => may('admin') && commandOf(remedy).verb in VERBS);
    const all = mendable.map(causeOf);
    causes.update(mendable.filter((_, place) => all.indexOf(all[place]) === place && all.lastIndexOf(all[place]) > place));
  });
  const filters = h('div', { class: 'filters', onchange: () => [remember('patience', patience.value), refresh()] }, labelled('Count decisions that have waited', patience));
  return [heading('Stuck', 'Runs that stand still, and what moves each on.', filters), said, causes.element, h('div', { class: 'panel flush' }, runs.element)];
}
