// What was typed and not yet sent, kept in this browser so that it survives a reload.

/** @import {Json} from './types.js' */
import { me } from './api.js';

const PREFIX = 'tidegate draft ';

/** @param {string} name */
export function draftOf(name) {
  const key = PREFIX + JSON.stringify([me.tenant, me.name, name]);
  return {
    /** @returns {Json} */
    read: () => attempt(() => JSON.parse(localStorage.getItem(key) ?? '')),
    /** @param {Json} draft */
    write: (draft) => attempt(() => localStorage.setItem(key, JSON.stringify(draft))),
    forget: () => attempt(() => localStorage.removeItem(key)),
  };
}

export function forgetAllDrafts() {
  attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX)).map((key) => localStorage.removeItem(key)));
}

/** Storage may be full or forbidden, and the page works without it. @param {() => Json} use @returns {Json} */
function attempt(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}
