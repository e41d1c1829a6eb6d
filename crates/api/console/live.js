// Keeping a page current.

/** @import {Query} from './api.js' */
/** @import {Child, Json} from './types.js' */
import { isOutage, list } from './api.js';
import { h, sync } from './dom.js';
import { sentence } from './format.js';
import { recalled, remember } from './place.js';

const POLL_MS = 2000;
const SHORTEST_GAP_MS = 250;

/** @param {unknown} fault */
function reportLink(fault) {
  const banner = document.getElementById('link-state');
  const cause = isOutage(fault) ? 'The server cannot be reached. Trying again…' : fault instanceof Error ? sentence(fault.message) : '';
  if (banner && banner.textContent !== cause) banner.textContent = cause;
}

/**
 * Calls `load` now, and again while the page is in view; never twice at once, so no old answer follows a newer one.
 * @param {() => Promise<unknown>} load
 * @returns {Promise<() => void>} Has it called again soon.
 */
export async function keepCurrent(load) {
  await load();
  let isWanted = false;
  let wake = () => {};
  const soon = () => {
    isWanted = true;
    wake();
  };
  const loop = async () => {
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, SHORTEST_GAP_MS));
      await new Promise((resolve) => {
        wake = () => resolve(null);
        setTimeout(resolve, isWanted ? 0 : POLL_MS);
      });
      isWanted = false;
      if (!document.hidden) await load().then(() => reportLink(null), reportLink);
    }
  };
  document.addEventListener('visibilitychange', soon);
  void loop();
  return soon;
}

/**
 * A list that the reader can lengthen.
 * @param {object} options
 * @param {string} options.path
 * @param {() => Query} [options.filter]
 * @param {number} options.step How many items there are at first, and how many each "Show more" adds.
 * @param {(item: Json) => string | number} options.keyOf
 * @param {(item: Json) => Element} options.draw
 * @param {(items: Json[]) => Promise<Json[]>} [options.enrich]
 * @param {Child} options.empty
 * @param {() => void} options.refresh
 */
export function growingList({ path, filter, step, keyOf, draw, enrich, empty, refresh }) {
  /** @type {number} */
  let wanted = recalled(path) ?? step;
  const rows = h('div', { class: 'rows' });
  const nothing = h('div', { class: 'empty', hidden: true }, empty);
  const lengthen = () => {
    wanted += step;
    remember(path, wanted);
    refresh();
  };
  const more = h('button', { type: 'button', class: 'more', hidden: true, onclick: lengthen }, 'Show more');
  const load = async () => {
    const { items, hasMore } = await list(path, filter?.() ?? {}, wanted);
    sync(rows, (await enrich?.(items)) ?? items, keyOf, draw);
    [nothing.hidden, more.hidden] = [items.length > 0, !hasMore];
    return items;
  };
  return { element: h('div', {}, rows, nothing, more), rows, load, wanted: () => wanted };
}
