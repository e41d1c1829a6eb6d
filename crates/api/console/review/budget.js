// The engine's own gate, at which a run waits for a higher budget.

/** @import {Gate} from '../types.js' */
/** @import {Decision} from './decision.js' */
import { may, me } from '../api.js';
import { h } from '../dom.js';
import { money, number } from '../format.js';
import { notice, section, table } from '../widgets.js';

export const BUDGET_GATE = 'over_budget';

const FOR_GOOD = 'This is the daily budget of all runs. A raise holds for every day from now on, until an admin changes it again.';

/** @param {Gate} gate @param {Decision} decision @returns {Decision} */
export function withBudget({ payload: { scope, budget, spent, needed } }, decision) {
  const isDaily = scope === 'tenant';
  const amounts = [['Budget', budget], [isDaily ? 'Spent today' : 'Spent', spent], ['The next call, at most', needed]];
  const rows = amounts.map(([name, { usd, tokens }]) => [name, usd === null ? 'no limit' : money(usd), tokens === null ? 'no limit' : number(tokens)]);
  const mayRaise = isDaily ? may('admin') : me.raises_budgets;
  const instead = [
    isDaily && notice('wary', FOR_GOOD, ' ', h('a', { href: '/budget' }, 'See the budget')),
    !mayRaise && notice('busy', 'You may end the run, but not raise this budget. Ask an admin.'),
    section(isDaily ? 'The daily budget' : 'The budget of this run', table('Amounts', ['What', 'Money', 'Tokens'], rows)),
  ].flatMap((part) => part || []);
  const caution = () => (isDaily && decision.whole.draft().action === 'raise' ? FOR_GOOD : (decision.caution?.() ?? false));
  return { ...decision, instead, caution, replaces: new Map(['scope', 'budget', 'spent', 'needed', 'day'].map((name) => [name, null])) };
}
