// A backtest's report: the cases in sum, and each with its texts side by side.

/** @import {Child, Json} from '../types.js' */
import { Problem, call, get, may, query } from '../api.js';
import { h, region } from '../dom.js';
import { counted, duration, label, money, sentence, shortId } from '../format.js';
import { keepCurrent } from '../live.js';
import { badge, facts, folded, graveAction, heading, notice, section, table, withCode } from '../widgets.js';
import { estimate, percent, skippedRuns, toneOfVerdict, verdictBadge, warning } from './parts.js';

const RATINGS = ['better', 'worse', 'same', 'changed', 'not_compared'];
const MEASURES = { by_distance: 'Distance', by_judge: 'Judge', by_checks: 'Checks' };
const WORST_FIRST = ['worse', 'not_compared', 'changed', 'better', 'same'];

/** One side of a difference. @param {Json[]} pieces @param {'removed' | 'added'} own */
function marked(pieces, own) {
  const tag = own === 'added' ? 'ins' : 'del';
  return pieces.map(({ mark, text }) => (mark === 'kept' ? text : mark === own && h(tag, {}, text)));
}

/** @param {string} title @param {Child} text @param {number | null} [distance] @param {string[] | null} [failed] */
function side(title, text, distance = null, failed = null) {
  const checks = failed && (failed.length > 0 ? badge(`fails ${failed.join(', ')}`, 'bad') : badge('passes its checks', 'good'));
  return h('div', {}, h('h3', {}, title), h('div', { class: 'proposal', tabindex: 0, role: 'group', 'aria-label': title }, text), facts(distance !== null && `${percent(distance)} from the final`, checks));
}

/** @param {Json} shown */
function comparison(shown) {
  const title = h('div', { class: 'buttons' }, h('b', {}, shown.at), verdictBadge(shown.verdict));
  if (shown.old === shown.new) return h('div', { class: 'buttons' }, title, h('span', { class: 'quiet' }, 'As it was.'));
  /** @type {(text: string | null, pieces: Json[], own: 'removed' | 'added') => Child} */
  const text = (whole, pieces, own) => (pieces.length > 0 ? marked(pieces, own) : (whole ?? h('i', {}, 'It did not come here.')));
  const sides = [
    side('Old', text(shown.old, shown.difference, 'removed'), shown.old_distance, shown.old_failed_checks),
    side('New', text(shown.new, shown.difference, 'added'), shown.new_distance, shown.new_failed_checks),
    shown.final !== null && side('What the reviewer ended on', text(shown.final, shown.edits, 'added')),
  ];
  const judged = shown.judge_says && h('p', { class: 'reasons' }, h('b', {}, 'Judge '), verdictBadge(shown.by_judge), `\n${shown.judge_says}`);
  return h('div', { class: 'stack' }, title, h('div', { class: 'pair' }, sides), shown.note && h('p', { class: 'reasons' }, h('b', {}, 'Note: '), shown.note), judged);
}

/** @param {string} id @param {Json} summary */
function ofCase(id, summary) {
  const ratings = Object.entries(MEASURES).map(([measure, name]) => summary[measure] && [`${name} `, verdictBadge(summary[measure])]);
  const cost = (summary.old_cost_usd ?? summary.new_cost_usd) !== null && `${money(summary.old_cost_usd)} → ${money(summary.new_cost_usd)}`;
  const time = `${duration(summary.old_seconds * 1000)} → ${duration(summary.new_seconds * 1000)}`;
  const open = async () => {
    const { comparisons } = await get(`/v1/runs/${id}/artifacts/case-${summary.number}.json`);
    const links = facts(
      h('a', { href: `/runs/${summary.original}` }, `Past run ${shortId(summary.original)}`),
      h('a', { href: `/runs/${summary.run}` }, 'Its replay'),
      `Ran again: ${summary.played.join(', ') || 'no node'}`,
      summary.models.join(', '),
    );
    const ending = summary.error ? notice('bad', withCode(summary.error)) : summary.stopped && h('p', { class: 'quiet' }, withCode(`Stopped: ${summary.stopped}`));
    return h('div', { class: 'stack' }, links, comparisons.map(comparison), ending);
  };
  return folded(facts(h('b', {}, `${summary.number}. ${summary.title ?? shortId(summary.original)}`), ...ratings, cost, time), open, 'case');
}

/** @param {Json} run */
function report({ id, input: plan, output }) {
  const tallies = Object.entries(MEASURES).filter(([measure]) => output[measure]).map(([measure, name]) => [name, ...RATINGS.map((rating) => output[measure][rating])]);
  const rank = (/** @type {Json} */ one) => WORST_FIRST.indexOf(one.by_judge ?? one.by_distance);
  const cases = output.cases.toSorted((/** @type {Json} */ one, /** @type {Json} */ other) => rank(one) - rank(other));
  return [
    notice(toneOfVerdict(output.conclusion), h('b', {}, output.summary)),
    ...output.warnings.map(warning),
    ...skippedRuns(plan),
    h('div', { class: 'panel' }, table('The cases in sum', ['By', ...RATINGS.map(label)], tallies)),
    section('Cases, the worst first', cases.map((/** @type {Json} */ one) => ofCase(id, one))),
  ];
}

/** @param {Json} run */
function draw(run) {
  const { id, input: plan, error, status, usage } = run;
  const back = h('a', { href: `/quality${query({ workflow: plan.workflow })}` }, `Quality of ${plan.workflow}`);
  const tried = [...Object.keys(plan.change.prompts), ...Object.values(plan.change.models)].join(', ');
  const about = facts(tried && `Tries ${tried}`, `Version ${plan.version}`, counted(plan.cases.length, 'case'), `Cost: ${money(usage.cost_usd)}`, back);
  const cancel = !run.finished_at && may('admin') && graveAction('Cancel', 'What it has spent stays spent.', () => call('POST', `/v1/runs/${id}/cancel`));
  const standing = error ? notice('bad', withCode(sentence(error.message))) : notice('busy', badge(status), ` ${estimate(plan)}`);
  return [heading(`Backtest of ${plan.workflow}`, about, cancel), h('div', { class: 'stack' }, run.output ? report(run) : standing)];
}

/** @param {string} id */
export async function backtestPage(id) {
  const page = region(draw);
  let hasEnded = false;
  await keepCurrent(async () => {
    if (hasEnded) return;
    const run = await get(`/v1/runs/${id}`);
    if (run.workflow !== 'tidegate.backtest') throw new Problem('that run is no backtest', 404);
    hasEnded = Boolean(run.finished_at);
    page.update(run);
  });
  return page.element;
}
