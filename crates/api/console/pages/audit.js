// Who did what, newest first.

/** @import {Json} from '../types.js' */
import { asked } from '../address.js';
import { h } from '../dom.js';
import { label, shortId } from '../format.js';
import { growingList, keepCurrent } from '../live.js';
import { isBlank } from '../schema/read.js';
import { facts, heading, labelled, select, time } from '../widgets.js';

/** @type {Record<string, string>} */
const ACTIONS = {
  'gate.decide': 'decided a gate',
  'gate.approve': 'approved, towards a quorum',
  'run.cancel': 'cancelled a run',
  'run.pause': 'paused a run',
  'run.resume': 'resumed a run',
  'run.retry': 'retried a run',
  'run.wake': 'woke a run',
  'run.fork': 'forked a run',
  'run.move': 'moved a run',
  'run.budget': 'set a run’s budget',
  'budget.set': 'set the daily budget',
  'key.create': 'made a key',
  'key.revoke': 'revoked a key',
  'key.sign_in': 'signed in',
  'schedule.set': 'set a schedule',
  'schedule.pause': 'paused a schedule',
  'schedule.resume': 'resumed a schedule',
  'schedule.remove': 'removed a schedule',
  'collection.upload': 'uploaded a file',
  'collection.remove': 'removed from a collection',
  'deliveries.retry': 'retried deliveries',
};

/** @param {Json} value @returns {string} */
const inWords = (value) => (typeof value === 'object' && value ? Object.values(value).map(inWords).join(', ') : String(value).replace(/^[\da-f-]{36}$/, shortId));

/** @param {{at: string, actor: string, key_id: string | null, action: string, run_id: string | null, detail: Json}} entry */
function row({ at, actor, key_id: key, action, run_id: run, detail }) {
  const { gate_id: gate, ...rest } = detail ?? {};
  const particulars = Object.entries(rest).filter(([, value]) => !isBlank(value)).map(([name, value]) => `${label(name)}: ${inWords(value)}`);
  const links = [gate && h('a', { href: `/gates/${gate}` }, 'The review'), run && h('a', { href: `/runs/${run}` }, `Run ${shortId(run)}`)];
  const about = h('span', { class: 'about' }, h('span', {}, h('b', {}, actor), ' ', Object.hasOwn(ACTIONS, action) ? ACTIONS[action] : action), facts(...particulars, ...links));
  return h('div', { class: 'row' }, about, facts(key && ['key ', h('code', { title: key }, shortId(key))], time(at)));
}

export async function auditPage() {
  const { actor, action, run } = asked();
  const actions = select([['', 'Anything'], ...Object.entries(ACTIONS)], action, 'action');
  const filters = h('form', { class: 'filters' }, labelled('Who', h('input', { type: 'text', name: 'actor', value: actor })), labelled('Did', actions), h('button', {}, 'Filter'));
  let soon = () => {};
  const entries = growingList({ path: '/v1/audit', filter: () => ({ actor, action, run }), step: 50, keyOf: (entry) => entry.id, draw: row, empty: 'No entry matches.', refresh: () => soon() });
  soon = await keepCurrent(entries.load);
  return [heading('Audit log', 'Who did what, newest first.'), filters, h('div', { class: 'panel flush' }, entries.element)];
}
