// The open gates, oldest first.

/** @import {Gate} from '../types.js' */
import { get, graphOf, may, workflows } from '../api.js';
import { h } from '../dom.js';
import { clipped, label } from '../format.js';
import { growingList, keepCurrent } from '../live.js';
import { askingOf } from '../review/approval.js';
import { hinted, payloadShape, subjectOf } from '../schema/read.js';
import { badge, facts, heading, time } from '../widgets.js';

/** @param {Gate & {subject: string, lead: string}} gate */
function row(gate) {
  const when = facts(gate.workflow, gate.groups.length > 0 && `for ${gate.groups.join(' or ')}`, time(gate.opened_at), gate.deadline_at && ['due ', time(gate.deadline_at)]);
  const about = h('span', { class: 'about' }, h('b', {}, gate.subject), h('span', { class: 'quiet' }, gate.lead));
  return h('a', { class: 'row', href: `/gates/${gate.id}` }, about, h('span', { class: 'aside' }, badge(label(gate.name), 'wary'), when));
}

export async function inboxPage() {
  const graphs = await workflows();
  /** @type {Map<string, string>} */
  const subjects = new Map();
  /** @param {Gate} gate */
  const describe = async (gate) => {
    const graph = graphOf(graphs, gate);
    const shape = payloadShape(graph, gate.name);
    const subject = subjects.get(gate.id) ?? (hinted(gate.payload, shape, 'title').join(' ') || subjectOf(await get(`/v1/runs/${gate.run_id}`), graph));
    subjects.set(gate.id, subject);
    const calls = askingOf(gate)?.requests.map(({ name }) => name).join(', ');
    const said = [hinted(gate.payload, shape, 'lead')[0], calls && `Approve ${calls}?`, gate.payload?.message, gate.payload?.question, gate.payload, shape.description];
    return { ...gate, payload: null, subject, lead: clipped(said.find((text) => typeof text === 'string') ?? '', 200) };
  };
  let soon = () => {};
  const gates = growingList({
    path: '/v1/gates',
    step: 30,
    keyOf: (gate) => gate.id,
    draw: row,
    enrich: (found) => Promise.all(found.map(describe)),
    empty: [h('b', {}, 'Nothing waits for a decision.'), h('p', {}, 'Reviews appear here as runs reach them. ', may('submitter') && h('a', { href: '/start' }, 'Start a run'))],
    refresh: () => soon(),
  });
  soon = await keepCurrent(gates.load);
  return [heading('Inbox', 'What waits for a decision, oldest first.'), h('div', { class: 'panel flush' }, gates.element)];
}
