// The tenant's daily budget.

/** @import {Field} from '../schema/fields.js' */
/** @import {Budget, Json} from '../types.js' */
import { call, get, may } from '../api.js';
import { h, region } from '../dom.js';
import { bounds } from '../format.js';
import { keepCurrent } from '../live.js';
import { field, gathered } from '../schema/fields.js';
import { form } from '../schema/form.js';
import { shapeOf } from '../schema/read.js';
import { bar, dialog, heading, section } from '../widgets.js';

/** @param {string} path @param {Json} before @param {string} [description] @returns {Field} */
export function budgetFields(path, before, description) {
  /** @type {[string, Field][]} */
  const fields = [['usd', 'Budget in US dollars'], ['tokens', 'Budget in tokens']].map(([name, title]) => [
    name,
    field({ shape: shapeOf({ type: 'number', description }), path: `${path}.${name}`, title, isRequired: false, draft: before?.[name] }),
  ]);
  return { element: h('div', { class: 'pair' }, fields.map(([, inner]) => inner.element)), draft: () => gathered(fields, 'draft'), value: () => gathered(fields, 'value') };
}

/** @param {Budget | null} budget @param {() => void} done */
function askForBudget(budget, done) {
  const fields = budgetFields('budget', budget);
  const send = () => call('PUT', '/v1/budget', fields.value()).then(() => asking.close()).then(done);
  const help = h('p', { class: 'help' }, 'It holds for every day from now on. Runs that wait for it ask again. Leave both empty for no limit.');
  const asking = dialog('The daily budget', form([help, fields.element], 'Save', send));
}

export async function budgetPage() {
  let soon = () => {};
  const today = region((/** @type {{budget: Budget | null, spent_usd: number, spent_tokens: number}} */ { budget, spent_usd: usd, spent_tokens: tokens }) => {
    const share = budget && Math.max(usd / (budget.usd ?? Infinity), tokens / (budget.tokens ?? Infinity));
    const change = may('admin') && h('button', { type: 'button', class: 'primary', onclick: () => askForBudget(budget, () => soon()) }, budget ? 'Change the budget' : 'Set a budget');
    const limit = h('p', { class: 'lead' }, budget ? `${bounds(budget)} a day` : 'There is no daily budget.');
    const spent = h('p', {}, `Spent today: ${bounds({ usd, tokens })}. `, h('a', { href: '/usage?days=1' }, 'On what'));
    return section('Each day, in UTC', h('div', { class: 'stack' }, limit, share !== null && bar(share), spent, change));
  });
  soon = await keepCurrent(async () => today.update(await get('/v1/budget')));
  return [heading('Budget', 'What all runs together may spend. A run’s own budget is on its page.'), h('div', { class: 'medium' }, today.element)];
}
