// The fields of a decision: the action, what goes with it, and the editors that stand in the payload.

/** @import {Field, Question} from '../schema/fields.js' */
/** @import {Gate, Json, Shape} from '../types.js' */
import { fill, h } from '../dom.js';
import { label } from '../format.js';
import { field, gathered, questionFor, someOf } from '../schema/fields.js';
import { fieldFor } from '../schema/form.js';
import { fieldOf, isBlank, labelField, shapeOf, titleOf } from '../schema/read.js';
import { notice, withCode } from '../widgets.js';
import { approvalFor, askingOf } from './approval.js';
import { editor } from './editor.js';
import { textOrJson, updateOrNone } from './free.js';

/**
 * @typedef {object} Decision
 * @property {Field} whole
 * @property {HTMLElement} verb The text of the button that sends it.
 * @property {Map<string, HTMLElement | null>} replaces The payload's fields that it shows itself, or has an editor for.
 * @property {HTMLElement[]} [instead] What it shows in their place, or in place of a payload that has no fields.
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
      return { name, actions, asked: { ...asked, value }, edited: () => asked.draft() !== undefined && title };
    }
    if (choose && Array.isArray(gate.payload?.[choose])) {
      replaces.set(choose, null);
      return { name, actions, asked: choice(question, gate.payload[choose], fieldOf(shown, choose)) };
    }
    return { name, actions, asked: name === 'action' && question.shape.enum ? actionChoice(question, question.shape.enum) : field(question) };
  });

  const action = () => parts.find(({ name }) => name === 'action')?.asked.draft();
  const applies = (/** @type {typeof parts[0]} */ part) => part.actions?.includes(action()) ?? true;
  /** @type {(some: typeof parts) => [string, Field][]} */
  const named = (some) => some.map(({ name, asked }) => [name, asked]);
  const warnings = h('div', { role: 'status' });
  const update = () => {
    for (const part of parts) if (!part.edited) part.asked.element.hidden = !applies(part);
    const unsent = parts.filter((part) => !applies(part) && part.edited?.());
    fill(warnings, unsent.map((part) => notice('wary', `Your edits to “${part.edited?.()}” are sent only with ${part.actions?.map(label).join(' or ')}.`)));
    if (typeof action() === 'string' && action()) verb.textContent = label(action());
  };
  const element = h('div', { class: 'stack' }, parts.map((part) => !part.edited && part.asked.element), warnings);
  const whole = { element, draft: () => gathered(named(parts), 'draft'), value: () => gathered(named(parts.filter(applies)), 'value') };
  return { whole, verb, replaces, update };
}

/** @param {Question} question @param {Json[]} actions @returns {Field} */
function actionChoice({ shape, path, draft }, actions) {
  const first = actions.includes(draft) ? draft : actions[0];
  const radios = actions.map((action) => h('input', { type: 'radio', name: path, value: action, checked: action === first }));
  const value = () => actions[radios.findIndex((radio) => radio.checked)];
  const element = h(
    'fieldset',
    { class: 'field', 'data-path': path },
    h('legend', { class: 'unseen' }, 'Action'),
    h('div', { class: 'segments' }, radios.map((radio) => h('label', {}, radio, label(radio.value)))),
    shape.description && h('p', { class: 'help' }, withCode(shape.description)),
  );
  return { element, draft: value, value };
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
