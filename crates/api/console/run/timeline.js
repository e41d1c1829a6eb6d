// A run's steps, with their attempts on one time axis and the state after each.

/** @import {Attempt, Graph, Step, Tally} from '../types.js' */
import { get, may } from '../api.js';
import { h, sync } from '../dom.js';
import { duration, label } from '../format.js';
import { growingList } from '../live.js';
import { isBlank, shapeOf, withoutOwnFields } from '../schema/read.js';
import { show } from '../schema/show.js';
import { badge, folded, labelled, notice, section, select, table, time, toneOf, withCode } from '../widgets.js';
import { forkButton } from './fork.js';

/** @param {Attempt} attempt @returns {[number, number]} */
function span({ started_at, finished_at }) {
  const start = Date.parse(started_at);
  return [start, Math.max(start, finished_at ? Date.parse(finished_at) : Date.now())];
}

/** @param {Attempt} attempt */
function lasted(attempt) {
  return attempt.finished_at ? duration(span(attempt)[1] - span(attempt)[0]) : '';
}

/**
 * From a time to its share of the axis. A wait is cut short, or a day at a gate would leave no room for the work.
 * @param {[number, number][]} spans
 */
function axis(spans) {
  /** @type {[number, number][]} */
  const busy = [];
  for (const [start, end] of spans.toSorted((one, other) => one[0] - other[0])) {
    const last = busy.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else busy.push([start, end]);
  }
  const longestGap = busy.reduce((sum, [start, end]) => sum + end - start, 1) / 25;
  /** @param {number} at */
  const position = (at) =>
    busy.reduce((sum, [start, end], place) => {
      const gap = place > 0 ? Math.min(longestGap, start - busy[place - 1][1]) : 0;
      return at < start ? sum : sum + gap + Math.min(at, end) - start;
    }, 0);
  const length = position(Infinity) || 1;
  return (/** @type {number} */ at) => position(at) / length;
}

/** @param {Element} rows @param {Step[]} steps */
function placeBars(rows, steps) {
  const spans = steps.flatMap((step) => step.attempts.map(span));
  const share = axis(spans);
  for (const [place, bar] of /** @type {NodeListOf<HTMLElement>} */ (rows.querySelectorAll('.track > span')).entries()) {
    const [start, end] = spans[place].map(share);
    [bar.style.left, bar.style.width] = [`${start * 99}%`, `${(end - start) * 99}%`];
  }
}

/** @param {string} run @param {Step} step @param {Graph} [graph] */
async function stepDetails(run, step, graph) {
  const hasState = step.status === 'succeeded';
  const state = hasState ? await get(`/v1/runs/${run}/state`, { step: step.id }) : {};
  const attempts = step.attempts.map((attempt) => [attempt.attempt, badge(attempt.outcome), time(attempt.started_at), lasted(attempt), h('span', {}, withCode(attempt.error ?? ''))]);
  const changed = withoutOwnFields(Object.fromEntries(step.changed.map((name) => [name, state[name]])));
  return [
    step.error && notice('bad', withCode(step.error)),
    step.blocked_on ? h('p', {}, 'It waits for ', h('code', {}, step.blocked_on), '.') : step.run_at && h('p', {}, 'Due ', time(step.run_at), '.'),
    step.child_run && h('p', {}, h('a', { href: `/runs/${step.child_run}` }, 'Open the child run')),
    attempts.length > 0 && table(`Attempts at step ${step.id}`, ['Attempt', 'Outcome', 'Began', 'Took', 'Error'], attempts),
    !isBlank(changed) && h('div', {}, h('h3', {}, 'What it changed'), show(changed, shapeOf({}))),
    hasState && folded('The whole state after this step', () => show(withoutOwnFields(state), shapeOf({}))),
    step.kind !== 'hook' && may('admin') && forkButton(run, step, graph),
  ];
}

/** @param {string} run @param {Step} step @param {Graph} [graph] */
function stepRow(run, step, graph) {
  const last = step.attempts.at(-1);
  const summary = [
    h('span', { class: 'quiet' }, step.id),
    h('b', {}, step.node, step.branch !== null && ` [${step.branch}]`),
    h('span', { class: 'track', 'aria-hidden': 'true' }, step.attempts.map(({ outcome }) => h('span', { class: outcome === 'succeeded' || outcome === 'running' ? toneOf(outcome) : 'bad' }))),
    h('span', { class: 'quiet figure' }, step.attempts.length > 1 && `${step.attempts.length}× · `, last && lasted(last)),
    badge(step.status),
  ];
  return folded(summary, () => stepDetails(run, step, graph), 'step');
}

/** @param {string} run @param {() => void} refresh @param {() => Graph | undefined} graph */
export function timeline(run, refresh, graph) {
  const statuses = ['queued', 'running', 'succeeded', 'failed', 'cancelled'];
  const [node, status] = [select([], ''), select([['', 'Any'], ...statuses.map((name) => /** @type {[string, string]} */ ([name, label(name)]))], '')];
  const steps = growingList({
    path: `/v1/runs/${run}/steps`,
    filter: () => ({ node: node.value, status: status.value }),
    step: 100,
    keyOf: (step) => step.id,
    draw: (step) => stepRow(run, step, graph()),
    empty: 'No step matches.',
    refresh,
  });
  return {
    element: section('Timeline', h('div', { class: 'filters', onchange: refresh }, labelled('Node', node), labelled('Status', status)), steps.element),
    load: async () => placeBars(steps.rows, await steps.load()),
    /** @param {Tally[]} tallies */
    offer: (tallies) => sync(node, ['', ...tallies.map((tally) => tally.node)], String, (name) => h('option', { value: name }, name || 'Any')),
  };
}
