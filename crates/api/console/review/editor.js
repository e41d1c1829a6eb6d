// A part of a payload that the reviewer may change where it stands.

/** @import {Field} from '../schema/fields.js' */
/** @import {Json, Shape} from '../types.js' */
import { fill, h } from '../dom.js';
import { counted } from '../format.js';
import { field, gathered } from '../schema/fields.js';
import { drawn } from '../schema/markdown.js';
import { fieldOf, isRecord, titleOf } from '../schema/read.js';
import { show } from '../schema/show.js';
import { badge } from '../widgets.js';
import { switchInPlace } from './reading-place.js';

/** @typedef {{title: string, path: string, original: Json, shape: Shape, draft: Json}} Part */
/** @typedef {Field & {isEdited: () => boolean}} Editor */

/** Its value is `undefined` while nothing is changed; of a map of texts, it holds the changed ones. @param {Part} part @returns {Editor} */
export function editor(part) {
  const { title, path, original, shape, draft } = part;
  if (typeof original === 'string') return textEditor(part);
  if (!isRecord(original) || shape.required || !Object.values(original).every((inner) => typeof inner === 'string')) {
    const ask = (/** @type {Json} */ typed) => field({ shape, path, title, isRequired: true, draft: typed ?? original });
    const [whole, untouched] = [ask(draft), JSON.stringify(ask(undefined).draft())];
    const isEdited = () => JSON.stringify(whole.draft()) !== untouched;
    return { element: h('section', { class: 'panel' }, whole.element), draft: whole.draft, value: () => (isEdited() ? whole.value() : undefined), isEdited };
  }
  /** @type {[string, Editor][]} */
  const editors = Object.entries(original).map(([name, text]) => {
    const inner = fieldOf(shape, name);
    return [name, textEditor({ title: titleOf(inner, name), path: `${path}.${name}`, original: text, shape: inner, draft: draft?.[name] })];
  });
  const isEdited = () => editors.some(([, inner]) => inner.isEdited());
  const value = () => (isEdited() ? gathered(editors, 'value') : undefined);
  return { element: h('div', { class: 'stack' }, editors.map(([, inner]) => inner.element)), draft: () => gathered(editors, 'draft'), value, isEdited };
}

/** Its draft is a text, or `{text, undone}` with the edits that were set aside. @param {Part} part @returns {Editor} */
function textEditor({ title, path, original, shape, draft }) {
  const area = h('textarea', { class: shape.contentMediaType || original.includes('\n') ? 'writing' : 'writing line', name: path, 'aria-label': title, hidden: true });
  // A text area changes line ends, so what it makes of the original is what counts as unchanged.
  area.value = original;
  const unchanged = area.value;
  area.value = (typeof draft === 'string' ? draft : draft?.text) ?? unchanged;
  /** @type {string[]} */
  const undone = draft?.undone ?? [];
  const isEdited = () => area.value !== unchanged;
  const value = () => (isEdited() ? area.value : undefined);

  const [preview, status] = [h('div', {}, show(area.value, shape)), h('span', { class: 'buttons quiet' })];
  const toggle = h('button', { type: 'button', onclick: present });
  const undo = h('button', { type: 'button', onclick: () => swap(unchanged) }, 'Undo my edits');
  const redo = h('button', { type: 'button', onclick: () => swap(undone.shift() ?? unchanged) }, 'Bring back my edits');
  function describe() {
    [undo.hidden, redo.hidden] = [!isEdited(), undone.length === 0];
    fill(status, isEdited() && badge('edited'), !area.hidden && counted(area.value.match(/\S*[\p{L}\p{N}]\S*/gu)?.length ?? 0, 'word'));
    fill(toggle, area.hidden ? 'Edit' : 'Preview', h('span', { class: 'unseen' }, ` ${title}`));
  }
  async function present() {
    if (!area.hidden) {
      const shown = show(area.value, shape);
      await drawn(shown);
      fill(preview, shown);
    }
    switchInPlace(preview, area, top);
    describe();
  }
  /** What it replaces can be brought back in turn. @param {string} text */
  function swap(text) {
    if (isEdited()) undone.push(area.value);
    area.value = text;
    area.dispatchEvent(new Event('input', { bubbles: true }));
    fill(preview, show(text, shape));
    toggle.focus({ preventScroll: true });
  }
  area.addEventListener('input', describe);
  describe();
  const top = h('div', { class: 'spread toolbar' }, h('h2', {}, title), h('div', { class: 'buttons' }, status, redo, undo, toggle));
  const element = h('section', { class: 'panel', 'data-path': path }, top, preview, area);
  return { element, draft: () => (undone.length > 0 ? { text: value(), undone } : value()), value, isEdited };
}
