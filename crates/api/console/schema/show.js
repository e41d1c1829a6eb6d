// Any value as a person would read it, by its schema's hints, and by its own form where there are none.

/** @import {Child, Json, Shape} from '../types.js' */
import { h } from '../dom.js';
import { clipped, label, moment, money, number } from '../format.js';
import { badge, bar, folded, notice, withCode } from '../widgets.js';
import { diff, headings, markdown, outwardLink } from './markdown.js';
import { conversation, isConversation } from './messages.js';
import { fieldOf, isBlank, isRecord, itemOf, labelField, shapeOf, titleOf } from './read.js';

const ITEMS_AT_ONCE = 50;
/** Below this depth, a part is drawn only when it is opened. */
const DEEPEST_OPEN = 4;
const LONGEST_OPEN_TEXT = 3000;

/** @param {Json} value @param {Shape} shape @param {number} [depth] @returns {HTMLElement} */
export function show(value, shape, depth = 0) {
  if (isBlank(value)) return h('span', { class: 'quiet' }, 'None');
  if (shape.hints.show === 'alert' && typeof value !== 'boolean') {
    return h('div', { class: 'stack' }, [value].flat().map((alert) => notice('wary', typeof alert === 'string' ? h('span', { class: 'lines' }, withCode(alert)) : show(alert, itemOf(shape), depth + 1))));
  }
  if (typeof value === 'string') return text(value, shape);
  if (typeof value === 'number') return shape.hints.show === 'score' ? score(value, shape) : h('span', {}, plainNumber(value));
  if (typeof value === 'boolean') return h('span', {}, value ? 'Yes' : 'No');
  if (depth > DEEPEST_OPEN) return folded('Show', () => show(value, shape));
  if (isConversation(value)) return conversation(value, (inner) => show(inner, shapeOf({}), 1));
  return Array.isArray(value) ? items(value, shape, depth) : record(value, shape, depth);
}

/** A year or an id takes no separator, and a small fraction keeps its digits. @param {number} value */
function plainNumber(value) {
  return Number.isInteger(value) ? String(value) : Math.abs(value) < 0.01 ? String(Number(value.toPrecision(3))) : number(value);
}

/** @param {string} value @param {Shape} shape */
function text(value, shape) {
  if (shape.hints.show === 'headings') return headings(value);
  if (shape.contentMediaType === 'text/markdown') return markdown(value);
  if (shape.contentMediaType === 'text/x-diff') return diff(value);
  if (shape.hints.show === 'quote') return h('blockquote', { class: 'lines' }, value);
  if (shape.enum) return badge(value);
  if (shape.format === 'date-time' && !Number.isNaN(Date.parse(value))) return h('span', { title: value }, moment(value));
  if (/^https?:\/\/\S+$/.test(value)) return outwardLink(value, value);
  const whole = () => (shape.contentMediaType ? h('pre', { class: 'scrolls', tabindex: 0 }, value) : h('span', { class: 'lines' }, value));
  return value.length > LONGEST_OPEN_TEXT ? folded(clipped(value, 120), whole) : whole();
}

/** @param {number} value @param {Shape} shape */
function score(value, { minimum = 0, maximum = 1 }) {
  return h('span', { class: 'score' }, bar((value - minimum) / (maximum - minimum)), value.toFixed(maximum > 10 ? 0 : 2));
}

/** Whether a value reads well beside its name. @param {Json} value @param {Shape} shape */
export function isBrief(value, shape) {
  if (typeof value === 'string') return value.length < 200 && !shape.contentMediaType && shape.hints.show !== 'quote';
  return typeof value !== 'object';
}

/** The fields that have something to show. @param {Json} value @param {Shape} shape */
export function shownFields(value, shape) {
  const all = Object.entries(value).map(([name, inner]) => ({ name, value: inner, shape: fieldOf(shape, name) }));
  return all.filter((field) => !isBlank(field.value) && field.shape.hints.show !== 'hidden');
}

/** @param {Json} value @param {Shape} shape @param {number} depth @param {(string | undefined)[]} [shownElsewhere] */
export function record(value, shape, depth, shownElsewhere = []) {
  const fields = shownFields(value, shape).filter(({ name }) => !shownElsewhere.includes(name));
  const isFlag = (/** @type {typeof fields[0]} */ field) => typeof field.value === 'boolean' && Boolean(field.shape.hints.show);
  const flags = fields.filter((field) => isFlag(field) && field.value);
  const pairs = fields.filter((field) => !isFlag(field)).map((field) => {
    const speaksForItself = field.shape.hints.show === 'quote' || field.shape.contentMediaType === 'text/x-diff';
    const name = h('dt', { class: speaksForItself && 'unseen' }, titleOf(field.shape, field.name));
    const isMoney = typeof field.value === 'number' && /(^|_)usd$/.test(field.name);
    return h('div', { class: isBrief(field.value, field.shape) ? 'brief' : 'wide' }, name, h('dd', {}, isMoney ? money(field.value) : show(field.value, field.shape, depth + 1)));
  });
  const badges = flags.map((flag) => badge(titleOf(flag.shape, flag.name), flag.shape.hints.show === 'alert' ? 'bad' : 'plain'));
  return h('div', { class: 'record' }, badges.length > 0 && h('div', { class: 'buttons' }, badges), pairs.length > 0 && h('dl', {}, pairs));
}

/** @param {Json[]} all @param {Shape} shape @param {number} depth @returns {HTMLElement} */
function items(all, shape, depth) {
  const [inner, isChecklist] = [itemOf(shape), shape.hints.show === 'checklist'];
  /** @param {Json} item */
  const draw = (item) => {
    if (!isRecord(item)) return h('li', {}, show(item, inner, depth + 1));
    if (isChecklist) return check(item, shape, depth);
    const name = labelField(item, shape);
    return h('li', {}, name && h('b', {}, item[name]), record(item, inner, depth + 1, [name, name && 'id']));
  };
  const kind = isChecklist ? 'checklist' : all.some(isRecord) ? 'cards' : 'points';
  const ordered = isChecklist ? all.toSorted((one, other) => Number(Boolean(one?.passed)) - Number(Boolean(other?.passed))) : all;
  const rest = ordered.slice(ITEMS_AT_ONCE);
  const list = h('ul', { class: kind }, ordered.slice(0, ITEMS_AT_ONCE).map(draw));
  return h('div', {}, list, rest.length > 0 && folded(`${number(rest.length)} more`, () => items(rest, shape, depth)));
}

/** An item with `passed`; its `detail` and its score stand beside its name. @param {Json} item @param {Shape} list @param {number} depth */
function check(item, list, depth) {
  const [name, inner] = [labelField(item, list), itemOf(list)];
  const scored = shownFields(item, inner).find((field) => field.shape.hints.show === 'score');
  const mark = h('span', { class: `mark ${item.passed ? 'good' : 'bad'}`, role: 'img', 'aria-label': item.passed ? 'Passed' : 'Not passed' }, item.passed ? '✓' : '✕');
  const hasDetail = typeof item.detail === 'string';
  const isRepeated = ['passed', 'failed'].includes(item.status);
  /** @type {Child[]} */
  const body = [
    h('div', { class: 'spread' }, h('b', {}, label(name ? item[name] : 'check')), scored && show(scored.value, scored.shape)),
    hasDetail && h('div', { class: 'quiet' }, withCode(item.detail)),
    record(item, inner, depth, [name, 'passed', scored?.name, hasDetail ? 'detail' : '', isRepeated ? 'status' : '']),
  ];
  return h('li', {}, mark, h('div', {}, ...body));
}
