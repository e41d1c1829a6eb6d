// The open gates, oldest first: by default those that wait for the reader.

/** @import {Gate} from '../types.js' */
import { asked } from '../address.js';
import { get, graphOf, may, query, workflows } from '../api.js';
import { h, region } from '../dom.js';
import { draftOf } from '../drafts.js';
import { clipped, label, number } from '../format.js';
import { growingList, keepCurrent } from '../live.js';
import { inboxFilter } from '../news.js';
import { askingOf } from '../review/approval.js';
import { approvalsSoFar, othersAtWork } from '../review/standing.js';
import { hinted, payloadShape, subjectOf } from '../schema/read.js';
import { badge, facts, heading, tabs, time, withCode } from '../widgets.js';

/** @typedef {{workflow: string, name: string, open: number}} Count */

/** @param {Count[]} counts */
const total = (counts) => counts.reduce((sum, { open }) => sum + open, 0);

/** Also puts their sum in the navigation. @returns {Promise<Count[]>} */
export async function countMine() {
  const { items } = may('reviewer') ? await get('/v1/gates/counts', { mine: 'true' }) : { items: [] };
  document.getElementById('waiting')?.replaceChildren(total(items) > 0 ? ` ${number(total(items))}` : '');
  return items;
}

/** @param {Gate & {subject: string, lead: string, hasDraft: boolean}} gate */
function row(gate) {
  const when = facts(gate.workflow, gate.groups.length > 0 && `for ${gate.groups.join(' or ')}`, time(gate.opened_at), gate.deadline_at && ['due ', time(gate.deadline_at)]);
  const marks = [othersAtWork(gate), approvalsSoFar(gate), gate.hasDraft && 'You have begun this'].filter(Boolean);
  const about = h('span', { class: 'about' }, h('b', {}, gate.subject), h('span', { class: 'quiet' }, withCode(gate.lead)), marks.length > 0 && h('span', { class: 'marks' }, facts(...marks)));
  return h('a', { class: 'row', href: `/gates/${gate.id}` }, about, h('span', { class: 'aside' }, badge(label(gate.name), 'wary'), when));
}

export async function inboxPage() {
  const [graphs, { whose, workflow, name }] = [await workflows(), asked()];
  const isMine = may('reviewer') && whose !== 'all';
  inboxFilter.write({ workflow, name });
  /** @type {Map<string, string>} */
  const subjects = new Map();
  /** @param {Gate} gate */
  const describe = async (gate) => {
    const graph = graphOf(graphs, gate);
    const shape = payloadShape(graph, gate.name);
    const subject = subjects.get(gate.id) ?? (hinted(gate.payload, shape, 'title').join(' ') || gate.title || subjectOf(await get(`/v1/runs/${gate.run_id}`), graph));
    subjects.set(gate.id, subject);
    const calls = askingOf(gate)?.requests.map((request) => request.name).join(', ');
    const said = [hinted(gate.payload, shape, 'lead')[0], calls && `Approve ${calls}?`, gate.payload?.message, gate.payload?.question, gate.payload, shape.description];
    const lead = clipped(said.find((text) => typeof text === 'string') ?? '', 200);
    return { ...gate, payload: null, subject, lead, hasDraft: Boolean(draftOf(`gate ${gate.id}`).read()) };
  };
  let soon = () => {};
  const gates = growingList({
    path: '/v1/gates',
    filter: () => ({ mine: String(isMine), workflow, name }),
    step: 30,
    keyOf: (gate) => gate.id,
    draw: row,
    enrich: (found) => Promise.all(found.map(describe)),
    empty: [
      h('b', {}, `Nothing ${name ? 'of this kind ' : ''}waits for a decision${isMine ? ' of yours' : ''}.`),
      h('p', {}, 'Reviews appear here as runs reach them. ', may('submitter') && h('a', { href: '/start' }, 'Start a run')),
    ],
    refresh: () => soon(),
  });
  const top = region((/** @type {Count[][]} */ [mine, all]) => {
    const [views, kinds] = [tabs([['/', `Mine · ${number(total(mine))}`, isMine], ['/?whose=all', `Everyone’s · ${number(total(all))}`, !isMine]]), isMine ? mine : all];
    /** @type {Parameters<typeof tabs>[0]} */
    const filters = kinds.map((kind) => [
      `/${query({ whose, workflow: kind.workflow, name: kind.name })}`,
      `${kind.workflow}: ${label(kind.name)} · ${number(kind.open)}`,
      kind.workflow === workflow && kind.name === name,
    ]);
    return [
      heading('Inbox', isMine ? 'What waits for your decision, oldest first.' : 'What waits for a decision, oldest first.', may('reviewer') && views),
      (kinds.length > 1 || name) && tabs([[`/${query({ whose })}`, 'Every kind', !name], ...filters]),
    ];
  });
  soon = await keepCurrent(async () => {
    const [mine, all] = await Promise.all([countMine(), get('/v1/gates/counts'), gates.load()]);
    top.update([mine, all.items]);
  });
  return [top.element, h('div', { class: 'panel flush' }, gates.element)];
}
