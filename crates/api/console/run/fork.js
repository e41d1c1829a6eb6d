// Forking: the state that a step started from is edited, and the difference is the patch.

/** @import {Field} from '../schema/fields.js' */
/** @import {Graph, Json, Shape, Step} from '../types.js' */
import { get } from '../api.js';
import { fill, h } from '../dom.js';
import { startOnce } from '../once.js';
import { field, gathered } from '../schema/fields.js';
import { form } from '../schema/form.js';
import { fieldOf, isBlank, isRecord, shapeOf, titleOf, withoutOwnFields } from '../schema/read.js';
import { show } from '../schema/show.js';
import { valueField } from '../schema/values.js';
import { action, dialog, folded, section } from '../widgets.js';

/** A larger object or list is folded. */
const LONGEST_OPEN = 600;

/** The merge patch from one value to another, or `undefined` if they are the same. @param {Json} before @param {Json} after @returns {Json} */
function difference(before, after) {
  if (!isRecord(before) || !isRecord(after)) return JSON.stringify(before ?? null) === JSON.stringify(after ?? null) ? undefined : (after ?? null);
  const changes = Object.keys({ ...before, ...after }).map((name) => [name, difference(before[name], after[name])]).filter(([, change]) => change !== undefined);
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}

/** @param {Json} state @param {Shape} shape @param {string} path @returns {Field} */
function stateFields(state, shape, path) {
  /** @type {[string, Field][]} */
  const fields = [];
  const parts = Object.entries(state).map(([name, original]) => {
    const [inner, own] = [fieldOf(shape, name), `${path}.${name}`];
    const [title, isGroup] = [titleOf(inner, name), isRecord(original) && !isBlank(original)];
    const ask = () => {
      const asked = isGroup ? stateFields(original, inner, own) : valueField({ original, path: own, title, shape: inner });
      fields.push([name, asked]);
      return asked.element;
    };
    const isSmall = JSON.stringify(original).length < LONGEST_OPEN;
    return isSmall && !isGroup ? ask() : Object.assign(folded(h('b', {}, title), ask, 'nested'), { open: name === 'input' });
  });
  return { element: h('div', { class: 'stack' }, parts), draft: () => null, value: () => ({ ...state, ...gathered(fields, 'value') }) };
}

/** @param {string} run @param {Step} step @param {Graph} [graph] */
export function forkButton(run, step, graph) {
  const ask = async () => {
    const before = withoutOwnFields(await get(`/v1/runs/${run}/state`, { before: step.id }));
    const asForm = (/** @type {Json} */ state) => stateFields(state, shapeOf(graph?.state_schema), 'patch');
    const asJson = (/** @type {Json} */ state) => field({ shape: shapeOf({}), path: 'patch', title: 'State', isRequired: true, draft: state });
    let [state, isJson] = [asForm(before), false];
    const fields = h('div', {}, state.element);
    const change = async () => {
      state = (isJson ? asForm : asJson)(state.value());
      isJson = !isJson;
      toggle.textContent = isJson ? 'Edit in a form' : 'Edit as JSON';
      fill(fields, state.element);
    };
    const toggle = action('Edit as JSON', change);
    const send = () => startOnce(`fork ${run} ${step.id}`, `/v1/runs/${run}/fork`, { step: step.id, patch: difference(before, state.value()) });
    const explained = h('p', {}, `A new run takes over all that came before ${step.node}, and does that step anew from this state. This run stays as it is.`);
    dialog(`Fork from step ${step.id}`, form([explained, toggle, fields], 'Fork', send));
  };
  return action('Fork from here', ask);
}

/** @param {string} run A fork. */
export async function whatItChanged(run) {
  const { step, patch, by } = await get(`/v1/runs/${run}/origin`);
  const readable = JSON.parse(JSON.stringify(patch), (name, value) => (name && isBlank(value) ? '(emptied)' : value));
  return section('What this fork changed', h('p', { class: 'help' }, `${by} forked it at step ${step}${isBlank(patch) ? ', with no change' : ''}.`), !isBlank(patch) && show(readable, shapeOf({})));
}
