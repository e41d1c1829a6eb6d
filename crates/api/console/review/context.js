// What a reviewer needs beside the payload: what was submitted, what was said so far, and the remark that this round answers.

/** @import {Gate, Graph, Json, Run, Shape} from '../types.js' */
import { get, query } from '../api.js';
import { h } from '../dom.js';
import { label } from '../format.js';
import { isConversation } from '../schema/messages.js';
import { fieldOf, isRecord, payloadShape, shapeOf, titleOf, withNames } from '../schema/read.js';
import { show } from '../schema/show.js';
import { badge, facts, folded, nameOf, section, time } from '../widgets.js';
import { BUDGET_GATE } from './budget.js';

/** @param {string} title @param {{run: string, gate?: string}} holder @param {string[]} path */
export function webPage(title, holder, path) {
  const at = path.map((step) => `/${step.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
  const frame = h('iframe', { src: `/console/html${query({ ...holder, at })}`, sandbox: '', title });
  return section(title, h('p', { class: 'help' }, 'Shown without its scripts, and without the pictures and styles that it links to.'), frame);
}

/** The input's web pages, or what a fork put in their place. @param {Run} run @param {Graph} [graph] */
export async function submittedPages(run, graph) {
  const shape = shapeOf(graph?.input_schema);
  const names = Object.keys(shape.properties ?? {}).filter((name) => fieldOf(shape, name).contentMediaType === 'text/html');
  const holders = { input: run.input, patch: names.length > 0 && run.forked_from && (await get(`/v1/runs/${run.id}/origin`))?.patch };
  return names.flatMap((name) => {
    const places = [['patch', name], ['patch', 'input', name], ['input', name]];
    const path = places.find((steps) => typeof steps.reduce((/** @type {Json} */ inner, step) => inner?.[step], holders) === 'string');
    return path ? [webPage(names.length > 1 ? titleOf(fieldOf(shape, name), name) : 'The submitted page', { run: run.id }, path)] : [];
  });
}

/** What led to a question that does not say so itself. @param {Run} run */
export async function conversationsOf(run) {
  const fields = Object.entries((await get(`/v1/runs/${run.id}/state`)) ?? {}).filter(([, value]) => isConversation(value));
  return fields.map(([name, value]) => section(`${label(name)} so far`, show(value, shapeOf({}))));
}

/** A decision that was given at `gate`, less its action. Its edits are long, and so folded. @param {Json} decision @param {Gate} gate @param {Shape} shown The payload's shape. */
export function particulars(decision, gate, shown) {
  const shape = shapeOf(gate.decision_schema);
  if (!isRecord(decision)) return show(decision, shape);
  const given = Object.entries(withNames(decision, gate.payload, shown, shape)).filter(([name, value]) => name !== 'action' && value !== null);
  const isEdit = (/** @type {[string, Json]} */ [name]) => Boolean(fieldOf(shape, name).hints.edit);
  const [edits, rest] = [given.filter(isEdit), given.filter((entry) => !isEdit(entry))];
  const edited = edits.map(([name, value]) => folded(`Edited: ${label(name)}`, () => show(value, fieldOf(shown, fieldOf(shape, name).hints.edit ?? ''))));
  return h('div', {}, rest.length > 0 && show(Object.fromEntries(rest), shape), edited);
}

/** @param {Gate} gate */
export const deciderOf = (gate) => nameOf({ name: gate.decided_by ?? '', key: gate.decided_by_key });

/** The decision that sent the run back to this gate. @param {Gate} gate @param {Graph} [graph] */
export async function remarkAnswered(gate, graph) {
  /** @type {Gate[]} */
  const visits = (await get(`/v1/runs/${gate.run_id}/gates`)).items;
  const earlier = visits.filter(({ name, decided_at: at }) => name !== BUDGET_GATE && at && Date.parse(at) <= Date.parse(gate.opened_at));
  const last = earlier.at(-1);
  if (typeof last?.decision?.action !== 'string' || last.decision.action === 'approve' || !earlier.some(({ name }) => name === gate.name)) return undefined;
  const about = facts(badge(last.decision.action), deciderOf(last), time(last.decided_at ?? ''), h('a', { href: `/gates/${last.id}` }, 'That review'));
  return section('The remark that this answers', h('div', { class: 'stack remark' }, about, particulars(last.decision, last, payloadShape(graph, last.name))));
}
