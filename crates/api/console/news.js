// What one page tells the next: that an action was done.

/** @import {Gate} from './types.js' */
import { get, me } from './api.js';
import { h } from './dom.js';
import { slot } from './storage.js';
import { notice } from './widgets.js';

/** @typedef {{tone: string, text: string, offersNext?: boolean}} News */

const passed = slot('news', 'sessionStorage');

/** What the inbox was last narrowed to, which the next review keeps to. */
export const inboxFilter = slot('inbox', 'sessionStorage');

/** @param {News} news */
export function announce(news) {
  passed.write(news);
}

/** The oldest that nobody else is working on. */
async function nextReview() {
  /** @type {Gate[]} */
  const waiting = (await get('/v1/gates', { ...inboxFilter.read(), mine: 'true', limit: 20 })).items;
  const next = waiting.find(({ working }) => working.every(({ key }) => key === me.id)) ?? waiting[0];
  return h('a', { class: next ? 'button primary' : 'button', href: next ? `/gates/${next.id}` : '/' }, next ? 'Next review' : 'Back to the inbox');
}

export async function news() {
  /** @type {News | undefined} */
  const told = passed.read();
  const next = told?.offersNext && (await nextReview());
  passed.forget();
  return told && h('div', { class: 'news', role: 'status' }, notice(`${told.tone} spread`, h('b', {}, told.text), next));
}
