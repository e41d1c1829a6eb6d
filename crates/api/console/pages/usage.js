// Cost and tokens, by day, workflow and model.

/** @import {Json, UsageSum} from '../types.js' */
import { asked } from '../address.js';
import { get, list } from '../api.js';
import { h, region } from '../dom.js';
import { counted, money, number } from '../format.js';
import { keepCurrent } from '../live.js';
import { bar, folded, heading, notice, section, table, tabs } from '../widgets.js';

const RANGES = [1, 7, 30, 90];
const DAY_MS = 86_400_000;

/** @typedef {{name: string, of: (sum: UsageSum) => number, text: (amount: number) => string}} Measure */

/** @type {Measure} */
const COST = { name: 'Cost', of: (sum) => sum.known_cost_usd, text: money };
/** @type {Measure} */
const TOKENS = { name: 'Tokens', of: (sum) => sum.input_tokens + sum.output_tokens, text: number };

/** @param {UsageSum[]} sums @param {string[]} days @param {Measure} measure */
function columns(sums, days, { name, of, text }) {
  const amounts = days.map((day) => sums.filter(({ key }) => key === day).map(of)[0] ?? 0);
  const most = Math.max(...amounts);
  const drawn = amounts.map((amount, place) => {
    const column = h('span', { class: amount > 0 ? 'some' : '' });
    column.style.height = `${most && (amount / most) * 100}%`;
    return h('span', { title: `${days[place]}: ${text(amount)}` }, column);
  });
  return section(
    `${name} by day`,
    h('div', { class: 'quiet axis' }, text(most)),
    h('div', { class: 'columns', role: 'img', 'aria-label': `${name} by day, at most ${text(most)}` }, drawn),
    h('div', { class: 'quiet axis spread' }, h('span', {}, days[0]), h('span', {}, days.at(-1))),
    folded('As a table', () => table(`${name} by day`, ['Day', name], sums.map((sum) => [sum.key, text(of(sum))]))),
  );
}

/** @param {UsageSum[]} sums @param {string} group @param {Measure} measure */
function bars(sums, group, { name, of, text }) {
  const sorted = sums.toSorted((one, other) => of(other) - of(one));
  /** @param {UsageSum} sum */
  const amount = (sum) => (name === COST.name && sum.unpriced_calls === sum.calls ? money(null) : text(of(sum)));
  const rows = sorted.map((sum) => h('li', {}, h('span', {}, sum.key), bar(of(sum) / of(sorted[0])), h('span', { class: 'figure' }, amount(sum))));
  return section(`${name} by ${group}`, h('ul', { class: 'bars' }, rows));
}

/** @param {{days: string[], spending: Json, sums: UsageSum[][]}} shown */
function report({ days, spending, sums: [daily, byWorkflow, byModel] }) {
  if (daily.length === 0) return h('div', { class: 'panel empty' }, `No model was called ${days.length > 1 ? `in the last ${days.length} days` : 'today'}.`);
  const total = (/** @type {Measure['of']} */ of) => daily.reduce((all, sum) => all + of(sum), 0);
  const { usd = null, tokens = null } = spending.budget ?? {};
  const today = usd === null && tokens !== null ? `${number(spending.spent_tokens)} of ${number(tokens)}` : money(spending.spent_usd) + (usd === null ? '' : ` of ${money(usd)}`);
  const totals = [['Cost', money(total(COST.of))], ['Tokens', number(total(TOKENS.of))], ['Calls', number(total((sum) => sum.calls))], ['Today', today]];
  const unpriced = total((sum) => sum.unpriced_calls);
  /** @param {(measure: Measure) => HTMLElement} chart */
  const both = (chart) => h('div', { class: 'pair' }, [COST, TOKENS].map(chart));
  const charts = [days.length > 1 && both((measure) => columns(daily, days, measure)), both((measure) => bars(byWorkflow, 'workflow', measure)), both((measure) => bars(byModel, 'model', measure))];
  const figures = h('div', { class: 'totals' }, totals.map(([name, amount]) => h('div', { class: 'panel' }, h('span', { class: 'quiet' }, name), h('b', {}, amount))));
  return h('div', { class: 'stack' }, figures, unpriced > 0 && notice('wary', `The cost leaves out ${counted(unpriced, 'call')} whose price is unknown.`), charts);
}

export async function usagePage() {
  const [range, shown] = [RANGES.find((length) => String(length) === asked().days) ?? 30, region(report)];
  let summedFor = '';
  await keepCurrent(async () => {
    // Summing is dear, and only today's figures can change.
    const spending = await get('/v1/budget');
    if (JSON.stringify(spending) === summedFor) return;
    const days = Array.from({ length: range }, (_, place) => new Date(Date.parse(spending.day) - (range - 1 - place) * DAY_MS).toJSON().slice(0, 10));
    const sumsBy = async (/** @type {string} */ group) => (await list('/v1/usage', { group_by: group, from: `${days[0]}T00:00:00Z` }, 1000)).items;
    shown.update({ days, spending, sums: await Promise.all(['day', 'workflow', 'model'].map(sumsBy)) });
    summedFor = JSON.stringify(spending);
  });
  const ranges = tabs(RANGES.map((length) => [`/usage?days=${length}`, length > 1 ? `${length} days` : 'Today', length === range]));
  return [heading('Usage', ['Days are in UTC. ', h('a', { href: '/budget' }, 'The daily budget')], ranges), shown.element];
}
