// The small parts that pages share.

/** @import {Child} from './types.js' */
import { Problem, get, isOutage, isMe, me } from './api.js';
import { fill, h, newId } from './dom.js';
import { guard } from './drafts.js';
import { label, relative, sentence, shortId, withoutFlags } from './format.js';

const PROBE_MS = 2000;

const TONES = {
  good: ['succeeded', 'passed', 'approve', 'approved', 'published', 'alive', 'active', 'low', 'delivered', 'verified'],
  bad: ['failed', 'error', 'reject', 'rejected', 'high', 'lease_expired', 'no_worker', 'silent', 'timed_out', 'abandon', 'abandoned', 'duplicate', 'undelivered', 'failing'],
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

/** A run that has ended as it should may still have been rejected, so its outcome stands in place of that. @param {{status: string, outcome?: string | null}} run */
export function standingOf({ status, outcome }) {
  return status === 'succeeded' && outcome ? badge(outcome) : [badge(status), outcome && badge(outcome)];
}

/** Names repeat, so another key of the reader's own name says that it is one. @param {{name: string, key: string | null}} person */
export function nameOf(person) {
  return isMe(person) ? 'You' : person.key && person.name === me.name ? `${person.name} (another key, ${shortId(person.key)})` : person.name;
}

/** @param {string} at */
export function time(at) {
  return h('time', { datetime: at, title: new Date(at).toLocaleString() }, relative(at));
}

export function updateTimes() {
  for (const element of document.querySelectorAll('time')) element.textContent = relative(element.dateTime);
}

/** A message, with its `quoted names` set as code. @param {string} text */
export function withCode(text) {
  return withoutFlags(text).split(/`([^`\n]+)`/).map((part, place) => (place % 2 === 1 ? h('code', {}, part) : part));
}

/** @param {string} tone @param {Child[]} content */
export function notice(tone, ...content) {
  return h('div', { class: `notice ${tone}` }, ...content);
}

/** One about an outage says when that is over. @param {unknown} error */
export function faultNotice(error) {
  const run = error instanceof Problem && error.run && [' ', h('a', { href: `/runs/${error.run}` }, 'See that run')];
  const element = notice('bad', withCode(sentence(error instanceof Error ? error.message : String(error))), run);
  const isBack = () => element.replaceWith(notice('busy', 'The server is back. Try again.'));
  const probe = () => setTimeout(() => element.isConnected && get('/ready').then(isBack, probe), PROBE_MS);
  if (isOutage(error)) probe();
  return element;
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

/** Radio buttons in a row. @param {string} title @param {string} name @param {string[]} options @param {string} chosen */
export function segments(title, name, options, chosen) {
  const radios = options.map((value, place) => h('input', { type: 'radio', name, value, checked: options.includes(chosen) ? value === chosen : place === 0 }));
  const row = h('div', { class: 'segments' }, radios.map((radio) => h('label', {}, radio, label(radio.value))));
  return { element: h('fieldset', { class: 'field' }, h('legend', { class: 'unseen' }, title), row), chosen: () => options[radios.findIndex((radio) => radio.checked)] };
}

/** Links to the views of one page. @param {[address: string, text: string, isShown: boolean][]} views */
export function tabs(views) {
  return h('div', { class: 'buttons tabs' }, views.map(([href, text, isShown]) => h('a', { class: 'button', href, 'aria-current': isShown && 'true' }, text)));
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

/** Once something is typed into it, the reader is asked before it closes. @param {string} title @param {Child} content */
export function dialog(title, content) {
  const [id, element] = [newId(), h('dialog')];
  let isTypedIn = false;
  /** @param {Event} event */
  const close = async (event) => {
    event.preventDefault();
    if (!isTypedIn || (await confirmed('Discard what you typed?', 'It has not been sent.', 'Yes, discard it'))) element.close();
  };
  element.setAttribute('aria-labelledby', id);
  element.addEventListener('input', () => (isTypedIn = true));
  // A browser lets `cancel` be refused only once in a row.
  element.addEventListener('keydown', (event) => event.key === 'Escape' && close(event));
  element.addEventListener('cancel', close);
  element.addEventListener('close', () => element.remove());
  addEventListener('leaving', () => (isTypedIn = false));
  guard(() => isTypedIn && element.open);
  fill(element, h('div', { class: 'heading' }, h('h2', { id }, title), h('button', { type: 'button', onclick: close }, 'Close')), content);
  document.body.append(element);
  element.showModal();
  return element;
}

/** The focus begins on Close, so Enter says no. @param {string} question @param {Child} warning @param {string} yes @returns {Promise<boolean>} */
export function confirmed(question, warning, yes) {
  const asking = dialog(question, h('div', { class: 'stack' }, h('div', {}, warning), action(yes, async () => asking.close('yes'), 'grave')));
  return new Promise((resolve) => asking.addEventListener('close', () => resolve(asking.returnValue === 'yes')));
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
  return action(text, async () => (await confirmed(`${text}?`, warning, `Yes, ${text.toLowerCase()}`)) && work());
}

/** A button may turn into another between two presses, as Pause does into Resume. So a double click, or a key held down, is one press. */
export function ignoreRepeatedPresses() {
  /** @param {UIEvent} event */
  const drop = (event) => {
    if (!(/** @type {Element} */ (event.target).closest('button'))) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener('click', (event) => event.detail > 1 && drop(event), true);
  addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && drop(event), true);
}

/** @param {number} share From 0 to 1. @param {string} [tone] */
export function bar(share, tone = '') {
  const filled = h('span', { class: tone });
  filled.style.width = `${Math.max(0, Math.min(1, share || 0)) * 100}%`;
  return h('span', { class: 'bar', 'aria-hidden': 'true' }, filled);
}
