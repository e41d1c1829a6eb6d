// What was typed and not yet sent. It is kept in this browser under its writer's key, and all their tabs show the same.

/** @import {Json} from './types.js' */
import { here } from './address.js';
import { me } from './api.js';
import { slot, slotsUnder } from './storage.js';

/** @param {string} name */
export const draftOf = (name) => slot(`draft ${me.id} ${name}`);

export const allDrafts = () => slotsUnder(`draft ${me.id} `);

/** Has the browser ask before the page is left, for as long as `isAtRisk`. @param {() => boolean} isAtRisk */
export function guard(isAtRisk) {
  addEventListener('beforeunload', (event) => isAtRisk() && event.preventDefault());
}

/**
 * Draws fields from their draft, keeps what is typed into them, and draws them anew when another tab has changed it.
 * @param {string} name
 * @param {string} title
 * @param {HTMLElement} scope Holds the fields.
 * @param {(typed: Json) => () => Json} draw Returns what reads them.
 */
export function keepDraft(name, title, scope, draw) {
  const draft = draftOf(name);
  /** @type {{title: string, address: string, typed: Json} | undefined} */
  let shown = draft.read();
  let [read, isKept] = [draw(shown?.typed), true];
  const redraw = () => void (read = draw(shown?.typed));
  /** @param {Json} typed */
  const keep = (typed) => {
    shown = { title, address: here() + location.search, typed };
    isKept = draft.write(shown);
  };
  const catchUp = () => {
    const stored = draft.read();
    if (document.hidden || !isKept || !stored || JSON.stringify(stored) === JSON.stringify(shown)) return;
    shown = stored;
    redraw();
  };
  scope.addEventListener('input', () => keep(read()));
  for (const kind of ['storage', 'visibilitychange', 'focus']) addEventListener(kind, catchUp);
  guard(() => !isKept);
  return {
    redraw,
    /** @param {Json} typed */
    replace(typed) {
      keep(typed);
      redraw();
    },
    forget() {
      [shown, isKept] = [undefined, true];
      draft.forget();
    },
  };
}
