// A control for each kind of value that a schema asks for.

/** @import {Json, Shape} from '../types.js' */
import { Problem } from '../api.js';
import { h, newId } from '../dom.js';
import { label } from '../format.js';
import { select, withCode } from '../widgets.js';
import { fieldOf, itemOf, titleOf } from './read.js';

/**
 * @typedef {object} Field
 * @property {HTMLElement} element
 * @property {() => Json} draft What was typed, valid or not. A new field can start from it.
 * @property {() => Json} value What to send; `undefined` leaves it out. It throws a `Problem` if that cannot be read.
 */

/**
 * @typedef {object} Question
 * @property {Shape} shape
 * @property {string} path As the API names it in a refusal.
 * @property {string} title
 * @property {boolean} isRequired
 * @property {boolean} [mayBeNeeded] Its object requires no field, so which are needed depends on the others.
 * @property {Json} draft
 */

/** A schema may hold itself, and a form may not. */
const DEEPEST = 4;

/** @param {Question} question @returns {Field} */
export function field(question) {
  const { shape, path } = question;
  const asked = { ...question, draft: question.draft ?? shape.default };
  if (path.split('.').length > DEEPEST + 1) return typed(asked, 'json');
  if (shape.hints.show === 'messages') return message(asked);
  if (shape.enum) return oneOf(asked, shape.enum);
  if (shape.type === 'boolean') return asked.isRequired || 'default' in shape ? tick(asked) : oneOf(asked, [true, false]);
  if (shape.type === 'string') return typed(asked, 'text');
  if (shape.type === 'integer' || shape.type === 'number') return typed(asked, 'number');
  if (shape.type === 'null') return { element: h('div'), draft: () => null, value: () => null };
  if (shape.properties) return group(asked);
  if (shape.type !== 'array') return typed(asked, 'json');
  const item = itemOf(shape);
  if (item.enum) return someOf(asked, item.enum.map((option) => [option, label(String(option))]));
  if (item.properties) return rows(asked, item);
  return typed(asked, item.type === 'string' ? 'texts' : item.type === 'integer' || item.type === 'number' ? 'numbers' : 'json');
}

/** @param {Question} question @param {HTMLElement} control @param {string} [howTo] */
function framed({ shape, path, title, isRequired, mayBeNeeded }, control, howTo) {
  const help = [shape.description, howTo].filter(Boolean).join(' ');
  const [isGroup, helpId] = [control instanceof HTMLDivElement, newId()];
  control.id = newId();
  if (!isGroup) control.setAttribute('name', path);
  if (!isGroup && help) control.setAttribute('aria-describedby', helpId);
  const isTick = control.matches('[type=checkbox]');
  const name = h(isGroup ? 'legend' : 'label', { for: !isGroup && control.id }, title, !isRequired && !mayBeNeeded && !isTick && h('small', {}, ' optional'));
  const explained = help && h('p', { class: 'help', id: helpId }, withCode(help));
  const parts = isTick ? [control, name, explained] : [name, explained, control];
  return h(isGroup ? 'fieldset' : 'div', { class: isTick ? 'field tick' : 'field', 'data-path': path }, parts);
}

/** @param {string} text @param {string} path */
function toNumber(text, path) {
  const value = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text.trim()) ? Number(text) : NaN;
  if (Number.isFinite(value) && (Number.isSafeInteger(value) || !/^[-+]?\d+$/.test(text.trim()))) return value;
  throw new Problem(`"${text}" is not a number that can be sent; write one like 12 or 0.5`, 422, path);
}

/** @param {string} text */
const lines = (text) => text.split('\n').map((line) => line.trim()).filter(Boolean);

/** @type {Record<string, {read: (text: string, path: string) => Json, howTo?: string}>} */
const KINDS = {
  text: { read: (text) => text },
  number: { read: toNumber },
  texts: { read: lines, howTo: 'One on each line.' },
  numbers: { read: (text, path) => lines(text).map((line) => toNumber(line, path)), howTo: 'One on each line.' },
  json: {
    howTo: 'As JSON.',
    read(text, path) {
      try {
        return JSON.parse(text);
      } catch (error) {
        throw new Problem(`this is not JSON: ${/** @type {Error} */ (error).message}`, 422, path);
      }
    },
  },
};

/** @param {Question} question @param {string} kind @returns {Field} */
function typed(question, kind) {
  const { shape, path, isRequired, draft } = question;
  const isLong = Boolean(shape.contentMediaType) || /\bnote$/.test(path);
  const control = KINDS[kind].howTo || isLong ? h('textarea', { rows: 3 }) : h('input', { type: 'text', inputmode: kind === 'number' && 'decimal' });
  const isText = typeof draft === 'string' || draft === undefined || draft === null;
  control.value = isText ? (draft ?? '') : kind === 'json' ? JSON.stringify(draft, null, 2) : [draft].flat().join('\n');
  const value = () => {
    if (control.value.trim()) return KINDS[kind].read(control.value, path);
    if (!isRequired) return undefined;
    if (shape.type === 'array') return [];
    throw new Problem('this is needed; fill it in', 422, path);
  };
  return { element: framed(question, control, KINDS[kind].howTo), draft: () => control.value, value };
}

/** What the user says next. Messages that are more than that are edited as JSON. @param {Question} question @returns {Field} */
function message(question) {
  const [only, ...others] = [question.draft?.json ?? question.draft ?? ''].flat();
  const text = typeof only === 'string' ? only : only?.role === 'user' && only.content;
  if (others.length > 0 || typeof text !== 'string' || question.draft?.json) {
    const whole = typed({ ...question, draft: question.draft.json ?? question.draft }, 'json');
    return { ...whole, draft: () => ({ json: whole.draft() }) };
  }
  const said = typed({ ...question, title: 'Message', shape: { ...question.shape, contentMediaType: 'text/plain' }, draft: text }, 'text');
  return { ...said, value: () => said.value() && [{ role: 'user', content: said.value() }] };
}

/** @param {Question} question @returns {Field} */
function tick(question) {
  const control = h('input', { type: 'checkbox', checked: question.draft === true });
  return { element: framed(question, control), draft: () => control.checked, value: () => control.checked };
}

/** @param {Question} question @param {Json[]} options @returns {Field} */
function oneOf(question, options) {
  /** @type {(option: Json) => [string, string]} */
  const offer = (option) => [String(option), typeof option === 'boolean' ? (option ? 'Yes' : 'No') : label(String(option))];
  const canBeEmpty = !question.isRequired && !options.includes(question.shape.default);
  const control = select((canBeEmpty ? ['', ...options] : options).map(offer), String(question.draft));
  return { element: framed(question, control), draft: () => control.value, value: () => options.find((option) => String(option) === control.value) };
}

/** @param {Question} question @param {[value: Json, text: string][]} options @returns {Field} */
export function someOf(question, options) {
  const boxes = options.map(([value]) => h('input', { type: 'checkbox', value: String(value), checked: [question.draft].flat().includes(value) }));
  const chosen = () => options.filter((_, place) => boxes[place].checked).map(([value]) => value);
  const control = h('div', { class: 'choices' }, options.map(([, text], place) => h('label', {}, boxes[place], text)));
  return { element: framed(question, control), draft: chosen, value: () => (question.isRequired || chosen().length > 0 ? chosen() : undefined) };
}

/** The question for one property of an object. @param {Question} question @param {string} name @returns {Question} */
export function questionFor({ shape, path, draft }, name) {
  const inner = fieldOf(shape, name);
  return { shape: inner, path: path ? `${path}.${name}` : name, title: titleOf(inner, name), isRequired: shape.required?.includes(name) ?? false, mayBeNeeded: !shape.required?.length, draft: draft?.[name] };
}

/** @param {[string, Field][]} fields @param {'draft' | 'value'} part @returns {Record<string, Json>} */
export function gathered(fields, part) {
  return Object.fromEntries(fields.map(([name, inner]) => [name, inner[part]()]).filter(([, value]) => value !== undefined));
}

/** @param {Question} question @returns {Field} */
function group(question) {
  /** @type {[string, Field][]} */
  const fields = Object.keys(question.shape.properties ?? {}).map((name) => [name, field(questionFor(question, name))]);
  const control = h('div', { class: 'stack' }, fields.map(([, inner]) => inner.element));
  const draft = () => gathered(fields, 'draft');
  const untouched = question.isRequired ? null : JSON.stringify(group({ ...question, isRequired: true, draft: question.shape.default }).draft());
  const value = () => (JSON.stringify(draft()) === untouched ? undefined : gathered(fields, 'value'));
  return { element: question.title ? framed(question, control) : control, draft, value };
}

/** A list of objects. @param {Question} question @param {Shape} shape @returns {Field} */
function rows(question, shape) {
  /** @type {Field[]} */
  let fields = [];
  const control = h('div', { class: 'stack' });
  const draft = () => fields.map((row) => row.draft());
  /** @param {Json[]} drafts */
  const change = (drafts) => {
    draw(drafts);
    control.dispatchEvent(new Event('input', { bubbles: true }));
    /** @type {HTMLElement} */ (fields.at(-1)?.element.querySelector('input, textarea, select') ?? control.lastElementChild).focus();
  };
  /** @param {Json[]} drafts */
  const draw = (drafts) => {
    fields = drafts.map((row, place) => field({ shape, path: `${question.path}[${place}]`, title: `Item ${place + 1}`, isRequired: true, draft: row }));
    const remove = (/** @type {number} */ place) => h('button', { type: 'button', onclick: () => change(draft().toSpliced(place, 1)) }, `Remove item ${place + 1}`);
    const add = h('button', { type: 'button', onclick: () => change([...draft(), {}]) }, 'Add an item');
    control.replaceChildren(...fields.map((row, place) => h('div', { class: 'panel stack' }, row.element, remove(place))), add);
  };
  draw(Array.isArray(question.draft) ? question.draft : []);
  return { element: framed(question, control), draft, value: () => (question.isRequired || fields.length > 0 ? fields.map((row) => row.value()) : undefined) };
}
