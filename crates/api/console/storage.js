// What the browser keeps. Storage may be full or forbidden, and the pages work without it.

/** @import {Json} from './types.js' */

/** @param {() => Json} use @returns {Json} */
function attempt(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** @param {string} name @param {'localStorage' | 'sessionStorage'} [kind] The second is one tab's own. */
export function slot(name, kind = 'localStorage') {
  const key = `tidegate ${name}`;
  return {
    /** @returns {Json} */
    read: () => attempt(() => JSON.parse(window[kind].getItem(key) ?? '')),
    /** @param {Json} value @returns {boolean} Whether it is kept. */
    write: (value) => attempt(() => window[kind].setItem(key, JSON.stringify(value)) ?? true) ?? false,
    forget: () => attempt(() => window[kind].removeItem(key)),
  };
}

/** @param {string} start */
export function slotsUnder(start) {
  /** @type {string[]} */
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  return keys.filter((key) => key.startsWith(`tidegate ${start}`)).map((key) => slot(key.slice('tidegate '.length)));
}

export function randomSecret() {
  return Array.from(crypto.getRandomValues(new Uint32Array(8)), (part) => part.toString(36)).join('');
}
