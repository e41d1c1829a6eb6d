// One run: where it stands, what it did, and what it made.

/** @import {Gate, Graph, Json, Run, Stuck, Tally} from '../types.js' */
import { get, graphOf, may, workflows } from '../api.js';
import { h, region, sync } from '../dom.js';
import { bounds, counted, duration, label, money, shortId } from '../format.js';
import { keepCurrent } from '../live.js';
import { remedyButton } from '../pages/stuck.js';
import { deciderOf } from '../review/context.js';
import { approvalsSoFar } from '../review/standing.js';
import { outwardLink } from '../schema/markdown.js';
import { isBlank, payloadShape, shapeOf, subjectOf, withNames, withoutOwnFields } from '../schema/read.js';
import { show } from '../schema/show.js';
import { badge, facts, heading, nameOf, notice, section, standingOf, time, withCode } from '../widgets.js';
import { runButtons } from './actions.js';
import { artifactRow } from './artifacts.js';
import { calls } from './calls.js';
import { whatItChanged } from './fork.js';
import { drawGraph } from './graph.js';
import { stream } from './stream.js';
import { timeline } from './timeline.js';

const MOST_GATES_SHOWN = 5;

/** @param {Run} run @param {string} [lastAction] Of its last decision. */
function about(run, lastAction) {
  const wasRefused = run.status === 'succeeded' && !run.outcome && ['reject', 'abandon'].includes(lastAction ?? '');
  const [tokens, link] = [run.usage.input_tokens + run.usage.output_tokens, (/** @type {string} */ id) => h('a', { href: `/runs/${id}` }, shortId(id))];
  return facts(
    ...(wasRefused ? [badge('finished'), badge(`${lastAction}ed`)] : [standingOf(run)].flat()),
    `${run.workflow} v${run.version}`,
    h('code', { title: run.id }, shortId(run.id)),
    ['began ', time(run.created_at)],
    run.finished_at && `took ${duration(Date.parse(run.finished_at) - Date.parse(run.created_at))}`,
    tokens > 0 && `${counted(tokens, 'token')}, ${money(run.usage.cost_usd)}`,
    run.budget && `budget ${bounds(run.budget)}`,
    run.thread && `thread ${run.thread}`,
    run.project && `project ${run.project}`,
    run.schedule && `schedule ${run.schedule}`,
    run.parent_id && ['child of ', link(run.parent_id)],
    run.forked_from && ['fork of ', link(run.forked_from)],
    run.cached_from && ['result of ', link(run.cached_from)],
  );
}

/** @param {Run} run @param {Stuck | null} stuck @param {Graph[]} graphs @param {() => void} refresh */
function notices({ gates, error, waiting_for: wait }, stuck, graphs, refresh) {
  const reviews = gates.slice(0, MOST_GATES_SHOWN).map((gate) => {
    const open = h('a', { class: 'button primary', href: `/gates/${gate.id}` }, may('reviewer') ? 'Review' : 'Read');
    const waits = gate.refusal ? withCode(` refused its last decision (${gate.refusal.reason}), and waits for another.`) : ' waits for a decision.';
    const count = approvalsSoFar(gate);
    return notice('wary spread', h('span', {}, h('b', {}, label(gate.name)), waits, count && ` It has ${count}.`), open);
  });
  const explains = stuck && !error && gates.length === 0;
  return [
    ...reviews,
    gates.length > MOST_GATES_SHOWN && h('a', { href: '/' }, `${gates.length - MOST_GATES_SHOWN} more are in the inbox`),
    error && notice('bad', h('b', {}, `It failed in ${error.node}: `), h('span', { class: 'lines' }, withCode(error.message))),
    explains && notice('wary spread', h('span', {}, withCode(stuck.detail)), remedyButton(stuck, graphs, refresh)),
    wait?.kind === 'sleep' && wait.until && notice('busy', 'It sleeps, and goes on ', time(wait.until), '.'),
  ];
}

/** @param {Gate[]} gates */
function decisions(gates) {
  /** @param {Gate} gate */
  const row = (gate) =>
    h(
      'div',
      { class: 'row' },
      h('span', { class: 'about' }, h('a', { href: `/gates/${gate.id}` }, label(gate.name)), typeof gate.decision?.note === 'string' && h('span', { class: 'quiet lines' }, gate.decision.note)),
      facts(badge(typeof gate.decision?.action === 'string' ? gate.decision.action : gate.status), ...gate.approvals.filter(({ by, counts }) => counts && by.key !== gate.decided_by_key).map(({ by }) => nameOf(by)), gate.decided_by && deciderOf(gate), gate.decided_at && time(gate.decided_at)),
    );
  return gates.length > 0 && section('Decisions', h('div', { class: 'rows' }, gates.map(row)));
}

/** @param {Run['deliveries']} all */
function deliveries(all) {
  const rows = all.map(({ destination, status, address, error }) => {
    const where = address && (/^https?:\/\//.test(address) ? outwardLink(address, address) : h('code', {}, address));
    return h('div', { class: 'row' }, h('span', { class: 'about' }, h('b', {}, destination), where, error && h('span', { class: 'quiet' }, withCode(error))), badge(status));
  });
  return all.length > 0 && section('Delivered to', h('div', { class: 'rows' }, rows));
}

/** @param {string} id */
export async function runPage(id) {
  const [path, graphs] = [`/v1/runs/${id}`, await workflows()];
  let soon = () => {};
  const refresh = () => soon();
  /** @type {Graph | undefined} */
  let own;
  const [steps, paid, writing] = [timeline(id, refresh, () => own), calls(id, refresh), stream(id, refresh)];
  const top = region((/** @type {{run: Run, stuck: Stuck | null, lastAction?: string}} */ { run, stuck, lastAction }) => [
    heading(subjectOf(run, own), about(run, lastAction), runButtons(run, refresh, own)),
    h('div', { class: 'stack notices' }, notices(run, stuck, graphs, refresh)),
  ]);
  const valueSection = () => region((/** @type {[string, Json, Json]} */ [title, value, schema]) => value !== null && section(title, show(value, shapeOf(schema))));
  const [graph, decided, input, output, state] = [region(drawGraph), region(decisions), valueSection(), valueSection(), valueSection()];
  const [delivered, origin] = [region(deliveries), h('div', { class: 'region' })];
  const fileRows = h('div', { class: 'rows' });
  const files = section('Files', fileRows);

  let [loadedFor, listedAt, stateFor] = ['', 0, ''];
  const load = async () => {
    /** @type {[Run, Stuck | null]} */
    const [run, stuck] = await Promise.all([get(path), get(`${path}/stuck`)]);
    own = graphOf(graphs, run);
    if (run.forked_from && !origin.firstChild) origin.append(await whatItChanged(id));
    // Calls hold whole prompts, so they are read again only when there may be new ones.
    const news = JSON.stringify([run.usage, run.status, paid.wanted()]);
    const readsCalls = news !== loadedFor || (run.status === 'running' && Date.now() - listedAt > 5000);
    /** @type {[{items: Tally[]}, {items: Gate[]}, unknown, unknown]} */
    const [{ items: tallies }, { items: gates }] = await Promise.all([get(`${path}/nodes`), get(`${path}/gates`), steps.load(), readsCalls && paid.load()]);
    if (readsCalls) [loadedFor, listedAt] = [news, Date.now()];
    const nodes = own?.nodes ?? tallies.map(({ node }) => ({ name: node, kind: 'node', edges: [] }));
    top.update({ run: { ...run, last_event_id: 0 }, stuck, lastAction: gates.at(-1)?.decision?.action });
    delivered.update(run.deliveries);
    graph.update({ nodes, tallies, awaited: run.waiting_for?.name });
    steps.offer(tallies);
    decided.update(gates.filter((gate) => gate.status !== 'open'));
    input.update(['Input', run.input, own?.input_schema]);
    output.update(['Result', withNames(run.output, gates.at(-1)?.payload, payloadShape(own, gates.at(-1)?.name ?? '')), own?.output_schema]);
    const progress = JSON.stringify([tallies, run.status]);
    if (own?.dynamic && progress !== stateFor) {
      const now = run.status === 'succeeded' ? {} : withoutOwnFields((await get(`${path}/state`)) ?? {});
      state.update(['State', isBlank(now) ? null : now, {}]);
      stateFor = progress;
    }
    sync(fileRows, run.artifacts, (artifact) => artifact.name, (artifact) => artifactRow(id, artifact));
    files.hidden = run.artifacts.length === 0;
    writing.follow(run);
  };
  soon = await keepCurrent(load);
  const main = h('div', { class: 'stack' }, origin, writing.element, state.element, delivered.element, files, steps.element, paid.element, output.element, decided.element);
  return [top.element, h('div', { class: 'run' }, main, h('div', { class: 'stack beside' }, section('Graph', graph.element), input.element))];
}
