// The small parts that pages share.

/** @import {Child} from './types.js' */
import { fill, h, newId } from './dom.js';
import { label, relative, sentence } from './format.js';

const TONES = {
  good: ['succeeded', 'passed', 'approve', 'approved', 'published', 'alive', 'active', 'low'],
  bad: ['failed', 'error', 'reject', 'rejected', 'high', 'lease_expired', 'no_worker', 'silent', 'timed_out'],
  wary: ['waiting', 'paused', 'needs_revision', 'medium', 'not_checked', 'retrying', 'over_budget', 'edited'],
  busy: ['running', 'queued'],
};

/** @param {string} status */
export function toneOf(status) {
  return Object.entries(TONES).find(([, statuses]) => statuses.includes(status))?.[0] ?? 'plain';
}

/** @param {string} status @param {string} [tone] */
export function badge(status, tone = toneOf(status)) {
  return h('span', { class: `badge ${tone}` }, label(status));
}

/** @param {string} at */
export function time(at) {
  return h('time', { datetime: at, title: new Date(at).toLocaleString() }, relative(at));
}

export function updateTimes() {
  for (const element of document.querySelectorAll('time')) element.textContent = relative(element.dateTime);
}

/** Text whose `quoted names` are set as code. @param {string} text */
export function withCode(text) {
  return text.split('`').map((part, place) => (place % 2 === 1 ? h('code', {}, part) : part));
}

/** @param {string} tone @param {Child[]} content */
export function notice(tone, ...content) {
  return h('div', { class: `notice ${tone}` }, ...content);
}

/** @param {unknown} error */
export function faultNotice(error) {
  return notice('bad', withCode(sentence(error instanceof Error ? error.message : String(error))));
}

/** @param {string} title @param {Child} [subtitle] @param {Child} [beside] */
export function heading(title, subtitle, beside) {
  document.title = `${title} · Tidegate`;
  return h('div', { class: 'heading' }, h('div', {}, h('h1', {}, title), subtitle && h('p', { class: 'quiet' }, subtitle)), beside);
}

/** @param {string} title @param {Child[]} content */
export function section(title, ...content) {
  return h('section', { class: 'panel' }, h('h2', {}, title), ...content);
}

/** Short facts on one line. @param {Child[]} parts */
export function facts(...parts) {
  return h('span', { class: 'facts' }, parts.filter(Boolean).map((part) => h('span', {}, part)));
}

/** @param {string} name @param {string[]} columns @param {Child[][]} rows */
export function table(name, columns, rows) {
  const head = h('tr', {}, columns.map((column) => h('th', { scope: 'col' }, column)));
  const body = rows.map((cells) => h('tr', {}, cells.map((cell) => h('td', {}, cell))));
  return h('div', { class: 'scrolls', tabindex: 0, role: 'group', 'aria-label': name }, h('table', {}, h('thead', {}, head), h('tbody', {}, body)));
}

/** @param {string} name @param {HTMLElement} control */
export function labelled(name, control) {
  control.id ||= newId();
  return h('div', { class: 'field' }, h('label', { for: control.id }, name), control);
}

/** @param {[value: string, text: string][]} options @param {string | null | undefined} chosen @param {string} [name] */
export function select(options, chosen, name) {
  return h('select', { name }, options.map(([value, text]) => h('option', { value, selected: value === chosen }, text)));
}

/**
 * A closed section whose content is made when it is first opened.
 * @param {Child} summary @param {() => Child | Promise<Child>} content @param {string} [kind]
 */
export function folded(summary, content, kind = '') {
  const body = h('div', { class: 'unfolded' });
  const open = async () => fill(body, await Promise.resolve().then(content).catch(faultNotice));
  const details = h('details', { class: kind }, h('summary', {}, summary), body);
  details.addEventListener('toggle', open, { once: true });
  return details;
}

/** @param {string} title @param {Child} content */
export function dialog(title, content) {
  const id = newId();
  const close = h('button', { type: 'button', onclick: () => element.close() }, 'Close');
  const element = h('dialog', { 'aria-labelledby': id });
  element.addEventListener('close', () => element.remove());
  fill(element, h('div', { class: 'heading' }, h('h2', { id }, title), close), content);
  document.body.append(element);
  element.showModal();
  return element;
}

/**
 * A button that takes no second press until its work is done, and shows a refusal.
 * @param {string} text @param {() => Promise<unknown>} work @param {string} [kind]
 */
export function action(text, work, kind = '') {
  const button = h('button', { type: 'button', class: kind }, text);
  button.addEventListener('click', async () => {
    if (button.ariaDisabled) return;
    button.ariaDisabled = 'true';
    await work().catch((error) => dialog('That did not work', faultNotice(error)));
    button.ariaDisabled = null;
  });
  return button;
}

/** Like `action`, for what cannot be undone. @param {string} text @param {string} warning @param {() => Promise<unknown>} work */
export function graveAction(text, warning, work) {
  const ask = () => {
    const asking = dialog(`${text}?`, [h('p', {}, warning), action(`Yes, ${text.toLowerCase()}`, () => work().then(() => asking.close()), 'grave')]);
  };
  return h('button', { type: 'button', onclick: ask }, text);
}

/** @param {number} share From 0 to 1. @param {string} [tone] */
export function bar(share, tone = '') {
  const filled = h('span', { class: tone });
  filled.style.width = `${Math.max(0, Math.min(1, share || 0)) * 100}%`;
  return h('span', { class: 'bar', 'aria-hidden': 'true' }, filled);
}
