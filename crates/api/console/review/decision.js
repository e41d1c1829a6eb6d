// The fields of a decision: the action, what goes with it, and the editors that stand in the payload.

/** @import {Field, Question} from '../schema/fields.js' */
/** @import {Gate, Json, Shape} from '../types.js' */
import { h } from '../dom.js';
import { label } from '../format.js';
import { field, gathered, questionFor, someOf } from '../schema/fields.js';
import { fieldFor } from '../schema/form.js';
import { fieldOf, isBlank, isRecord, labelField, shapeOf, titleOf } from '../schema/read.js';
import { segments, withCode } from '../widgets.js';
import { approvalFor, askingOf } from './approval.js';
import { editor } from './editor.js';
import { textOrJson, updateOrNone } from './free.js';

const GRAVE_ACTIONS = ['abandon', 'end', 'cancel'];

/**
 * @typedef {object} Decision
 * @property {Field} whole
 * @property {HTMLElement} verb The text of the button that sends it.
 * @property {Map<string, HTMLElement | null>} replaces The payload's fields that it shows itself, or has an editor for.
 * @property {HTMLElement[]} [instead] What it shows in their place, or in place of a payload that has no fields.
 * @property {() => string[]} [unsent] What was typed and does not go with the chosen action, in sentences.
 * @property {() => string | false} [caution] What must be confirmed before the chosen action is taken.
 * @property {() => void} update Follows a change of any field.
 */

/** @param {Gate} gate @param {Shape} shown The payload's shape. @param {Json} draft @returns {Decision} */
export function decisionFor(gate, shown, draft) {
  const [shape, verb] = [shapeOf(gate.decision_schema), h('span', {}, 'Send the decision')];
  /** @type {Decision['replaces']} */
  const replaces = new Map();
  const asking = askingOf(gate);
  if (asking) return approvalFor(asking, draft);
  if (shape.hints.ask === 'update') return { whole: updateOrNone(shape, draft), verb: h('span', {}, 'Go on'), replaces, update() {} };
  if (!shape.properties) {
    const whole = shape.type || shape.enum ? fieldFor(gate.decision_schema, 'decision', draft) : textOrJson(shape, draft);
    return { whole, verb, replaces, update() {} };
  }

  const parts = Object.keys(shape.properties).map((name) => {
    const question = questionFor({ shape, path: 'decision', title: '', isRequired: true, draft }, name);
    const { edit, choose, actions } = question.shape.hints;
    if (edit && gate.payload?.[edit] !== undefined) {
      const inner = fieldOf(shown, edit);
      const title = titleOf(inner, edit);
      const asked = editor({ ...question, title, original: gate.payload[edit], shape: inner.type ? inner : question.shape });
      replaces.set(edit, asked.element);
      const value = () => asked.value() ?? (question.isRequired ? gate.payload[edit] : undefined);
      return { name, actions, asked: { ...asked, value }, isInPlace: true, what: `Your edits to “${title}” are`, isFilled: asked.isEdited };
    }
    /** @type {Json[]} */
    const items = [gate.payload?.[choose ?? ''] ?? []].flat();
    // Items that say more than their names must still be read.
    if (choose && items.every((item) => !isRecord(item) || Object.keys(item).length <= 2)) replaces.set(choose, null);
    /** @type {(question: Question) => Field} */
    const ask = choose ? (own) => choice(own, items, fieldOf(shown, choose)) : name === 'action' && question.shape.enum ? actionChoice : field;
    const [asked, untouched] = [ask(question), JSON.stringify(ask({ ...question, draft: undefined }).draft())];
    return { name, actions: choose && items.length === 0 ? [] : actions, asked, isInPlace: false, what: `“${question.title}” is`, isFilled: () => JSON.stringify(asked.draft()) !== untouched };
  });

  const action = () => parts.find(({ name }) => name === 'action')?.asked.draft();
  const applies = (/** @type {typeof parts[0]} */ part) => part.actions?.includes(action()) ?? true;
  /** @type {(some: typeof parts) => [string, Field][]} */
  const named = (some) => some.map(({ name, asked }) => [name, asked]);
  const strays = () => parts.filter((part) => !applies(part) && part.isFilled());
  const unsent = () => strays().map((part) => `${part.what} sent only with ${part.actions?.map(label).join(' or ')}.`);
  const update = () => {
    for (const part of parts) if (!part.isInPlace) part.asked.element.hidden = !applies(part) && !part.isFilled();
    if (typeof action() === 'string' && action()) verb.textContent = label(action());
  };
  const caution = () => [...GRAVE_ACTIONS, ...(fieldOf(shape, 'action').hints.grave ?? [])].includes(action()) && 'This ends the run, and cannot be undone.';
  const element = h('div', { class: 'stack' }, parts.map((part) => !part.isInPlace && part.asked.element));
  const whole = { element, draft: () => gathered(named(parts), 'draft'), value: () => gathered(named(parts.filter(applies)), 'value') };
  return { whole, verb, replaces, update, unsent, caution };
}

/** @param {Question} question @returns {Field} */
function actionChoice({ shape, path, draft }) {
  const { element, chosen } = segments('Action', path, shape.enum ?? [], draft);
  element.dataset.path = path;
  if (shape.description) element.append(h('p', { class: 'help' }, withCode(shape.description)));
  return { element, draft: chosen, value: chosen };
}

/** A choice among the items of a list in the payload. @param {Question} question @param {Json[]} items @param {Shape} list */
function choice(question, items, list) {
  /** @type {[Json, string][]} */
  const options = items.map((item) => {
    const [value, text] = [item?.id ?? item, item?.[labelField(item, list) ?? '']];
    return [value, isBlank(text) ? String(value) : text];
  });
  if (question.shape.type === 'array') return someOf(question, options);
  const one = field({ ...question, shape: { ...question.shape, enum: options.map(([value]) => value) } });
  for (const option of one.element.querySelectorAll('option')) option.text = options.find(([value]) => String(value) === option.value)?.[1] ?? '';
  return one;
}
