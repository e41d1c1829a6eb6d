// What reviewers made of a workflow's proposals, and its backtests.

/** @import {Json} from '../types.js' */
import { get, list, may, newest, query, workflows } from '../api.js';
import { h } from '../dom.js';
import { counted, duration, money } from '../format.js';
import { badge, folded, heading, notice, section, table, time } from '../widgets.js';
import { backtestForm } from './form.js';
import { percent, verdictBadge } from './parts.js';

const COLUMNS = ['Decisions', 'Shares', 'As it was', 'Edited', 'Refused', 'Other', 'Words changed', 'Decided in', 'One accepted'];
const PARTS = { accepted: 'good', edited: 'wary', refused: 'bad', other: 'plain' };

/** @param {Json} shares */
function row(shares) {
  const parts = Object.entries(PARTS).map(([name, tone]) => {
    const part = h('span', { class: tone });
    part.style.flexGrow = shares[name];
    return part;
  });
  return [
    shares.key === 'all' ? h('b', {}, 'All') : shares.key,
    shares.decisions,
    h('span', { class: 'shares', 'aria-hidden': 'true' }, parts),
    ...Object.keys(PARTS).map((name) => h('span', { class: 'figure' }, `${shares[name]} `, h('span', { class: 'quiet' }, percent(shares[name] / shares.decisions)))),
    shares.words_changed !== null && percent(shares.words_changed),
    duration(shares.seconds_to_decide * 1000),
    shares.accepted + shares.edited > 0 && money(shares.cost_per_accepted_usd),
  ];
}

/** @param {Json} reviews */
function ofGate({ gate, all, by_version: versions, by_week: weeks }) {
  const byVersion = table(`${gate} by version`, ['Version and model', ...COLUMNS], [all, ...versions].map(row));
  return section(gate, byVersion, folded('By week', () => table(`${gate} by week`, ['Week of', ...COLUMNS], weeks.map(row))));
}

/** @param {Json} run */
function earlier({ id, input, output, status, created_at: at, usage }) {
  const { prompts, models, version } = input.change;
  const change = [...Object.keys(prompts), ...Object.values(models), ...(version ? [`version ${version}`] : []), ...input.safe.map((/** @type {string} */ node) => `code of ${node}`)];
  const link = h('a', { href: `/backtests/${id}` }, change.join(', ') || 'No change');
  return [link, input.cases.length, output ? verdictBadge(output.conclusion) : badge(status), money(usage.cost_usd), time(at)];
}

export async function qualityPage() {
  const graphs = newest(await workflows());
  const graph = graphs.find(({ name }) => name === new URLSearchParams(location.search).get('workflow'));
  if (!graph) {
    const offers = graphs.map(({ name }) => h('a', { class: 'row', href: `/quality${query({ workflow: name })}` }, h('b', {}, name)));
    return [heading('Quality', 'What reviewers made of a workflow, and backtests of a change to it.'), h('div', { class: 'panel flush rows' }, offers)];
  }
  const path = `/v1/workflows/${encodeURIComponent(graph.name)}/reviews`;
  const [reviews, runs] = await Promise.all([get(path), list('/v1/runs', { workflow: 'tidegate.backtest' }, 50)]);
  const backtests = runs.items.filter(({ input }) => input.workflow === graph.name);
  const pairs = h('a', { class: 'button', href: `${path}/pairs`, download: `${graph.name}-pairs.jsonl` }, 'Export the pairs');
  const parts = [
    reviews.has_more && notice('wary', 'Only the latest decisions are counted here and exported.'),
    reviews.gates.length > 0 ? reviews.gates.map(ofGate) : h('div', { class: 'panel empty' }, `No person has decided a gate of ${graph.name} yet.`),
    reviews.automatic > 0 && h('p', { class: 'quiet' }, `Not counted: ${counted(reviews.automatic, 'decision')} that no person took.`),
    backtests.length > 0 && section('Recent backtests', table('Recent backtests', ['Change', 'Cases', 'Conclusion', 'Cost', 'Started'], backtests.map(earlier))),
    may('admin') && section('Try a change on past runs', backtestForm(graph)),
  ];
  return [heading(`Quality of ${graph.name}`, 'Times and the words changed are medians.', reviews.gates.length > 0 && pairs), h('div', { class: 'stack' }, ...parts)];
}
