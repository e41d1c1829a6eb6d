// Asking for a backtest: first its estimate, and then its start.

/** @import {Graph} from '../types.js' */
import { go } from '../address.js';
import { call } from '../api.js';
import { fill, h } from '../dom.js';
import { once } from '../once.js';
import { action, faultNotice, labelled, notice } from '../widgets.js';
import { estimate, skippedRuns, warning } from './parts.js';

/** @param {HTMLInputElement} input */
const amount = (input) => (input.value === '' ? null : input.valueAsNumber);

/** @param {Graph} graph */
export function backtestForm(graph) {
  const last = h('input', { type: 'number', min: 1, max: 1000, placeholder: 50 });
  const [set, role, model, judge] = ['', 'every role', 'provider/model', 'provider/model'].map((placeholder) => h('input', { placeholder }));
  const [usd, tokens] = ['any', 1].map((step) => h('input', { type: 'number', min: 0, step }));
  const files = h('input', { type: 'file', multiple: true, accept: '.j2' });
  const ticks = graph.nodes.filter(({ kind, name }) => kind !== 'child' && kind !== 'hook' && name !== '__start__').map(({ name }) => h('input', { type: 'checkbox', value: name }));
  const answer = h('div', { class: 'stack', role: 'status' });

  const request = async () => {
    const prompts = await Promise.all(Array.from(files.files ?? [], async (file) => [file.name.replace(/\.j2$/, ''), await file.text()]));
    const budget = { usd: amount(usd), tokens: amount(tokens) };
    return {
      workflow: graph.name,
      last: amount(last),
      set: set.value.trim() || null,
      change: { prompts: Object.fromEntries(prompts), models: model.value.trim() ? { [role.value.trim() || '*']: model.value.trim() } : {} },
      safe: ticks.filter((tick) => tick.checked).map((tick) => tick.value),
      judge: judge.value.trim() || null,
      budget: budget.usd === null && budget.tokens === null ? null : budget,
    };
  };
  const check = async () => {
    const asked = await request();
    const plan = await call('POST', '/v1/backtests/plan', asked);
    const send = (/** @type {string} */ key) => call('POST', '/v1/backtests', { ...asked, idempotency_key: key });
    const start = async () => go(`/backtests/${(await once(`backtest ${graph.name}`, send)).id}`);
    fill(answer, notice('busy', estimate(plan)), skippedRuns(plan), plan.warnings.map(warning), action('Start the backtest', start, 'primary'));
  };
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    check().catch((error) => fill(answer, faultNotice(error)));
  };
  const safe = h(
    'fieldset',
    { class: 'field' },
    h('legend', {}, 'Nodes that are safe to run ', h('small', {}, 'They have no effect of their own, such as sending mail. A built-in pipeline needs none named.')),
    h('div', { class: 'buttons' }, ticks.map((tick) => h('label', {}, tick, ` ${tick.value}`))),
  );
  return h(
    'form',
    { class: 'stack', onsubmit, oninput: () => fill(answer) },
    h('div', { class: 'pair' }, labelled('Latest runs', last), labelled('Or a named set', set), labelled('New prompts, such as writer.j2', files)),
    h('div', { class: 'pair' }, labelled('New model', model), labelled('For the role', role), labelled('Judge', judge)),
    safe,
    h('div', { class: 'pair' }, labelled('Budget in US dollars', usd), labelled('Budget in tokens', tokens)),
    h('button', { type: 'submit' }, 'Check and estimate'),
    answer,
  );
}
