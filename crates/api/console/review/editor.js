// A part of a payload that the reviewer may change where it stands.

/** @import {Field} from '../schema/fields.js' */
/** @import {Json, Shape} from '../types.js' */
import { fill, h } from '../dom.js';
import { counted } from '../format.js';
import { field, gathered } from '../schema/fields.js';
import { fieldOf, isRecord, titleOf } from '../schema/read.js';
import { show } from '../schema/show.js';
import { badge } from '../widgets.js';

/** @typedef {{title: string, path: string, original: Json, shape: Shape, draft: Json}} Part */

/** Its value is `undefined` while nothing is changed; of a map of texts, it holds the changed ones. @param {Part} part @returns {Field} */
export function editor(part) {
  const { title, path, original, shape, draft } = part;
  if (typeof original === 'string') return textEditor(part);
  if (!isRecord(original) || shape.required || !Object.values(original).every((inner) => typeof inner === 'string')) {
    const whole = field({ shape, path, title, isRequired: true, draft: draft ?? original });
    const value = () => (JSON.stringify(whole.value()) === JSON.stringify(original) ? undefined : whole.value());
    return { element: h('section', { class: 'panel' }, whole.element), draft: whole.draft, value };
  }
  /** @type {[string, Field][]} */
  const editors = Object.entries(original).map(([name, text]) => {
    const inner = fieldOf(shape, name);
    return [name, textEditor({ title: titleOf(inner, name), path: `${path}.${name}`, original: text, shape: inner, draft: draft?.[name] })];
  });
  const changed = () => gathered(editors, 'value');
  const value = () => (Object.keys(changed()).length > 0 ? changed() : undefined);
  return { element: h('div', { class: 'stack' }, editors.map(([, inner]) => inner.element)), draft: value, value };
}

/** @param {Part} part @returns {Field} */
function textEditor({ title, path, original, shape, draft }) {
  const area = h('textarea', { class: 'writing', name: path, 'aria-label': title });
  // A text area changes line ends, so what it makes of the original is what counts as unchanged.
  area.value = original;
  const unchanged = area.value;
  if (typeof draft === 'string') area.value = draft;
  const value = () => (area.value === unchanged ? undefined : area.value);

  const [preview, status] = [h('div'), h('span', { class: 'buttons quiet' })];
  const toggle = h('button', { type: 'button', onclick: () => present(Boolean(area.hidden)) });
  const undo = h('button', { type: 'button', onclick: restore }, 'Undo my edits');
  function describe() {
    undo.hidden = value() === undefined;
    fill(status, !undo.hidden && badge('edited'), !area.hidden && counted(area.value.match(/\S*[\p{L}\p{N}]\S*/gu)?.length ?? 0, 'word'));
  }
  /** @param {boolean} isEditing */
  function present(isEditing) {
    [area.hidden, preview.hidden] = [!isEditing, isEditing];
    fill(toggle, isEditing ? 'Preview' : 'Edit', h('span', { class: 'unseen' }, ` ${title}`));
    if (isEditing) area.focus({ preventScroll: true });
    else fill(preview, show(area.value, shape));
    describe();
  }
  function restore() {
    area.value = unchanged;
    area.dispatchEvent(new Event('input', { bubbles: true }));
    present(!area.hidden);
    toggle.focus();
  }
  area.addEventListener('input', describe);
  area.setSelectionRange(0, 0);
  present(false);
  const top = h('div', { class: 'spread toolbar' }, h('h2', {}, title), h('div', { class: 'buttons' }, status, undo, toggle));
  return { element: h('section', { class: 'panel', 'data-path': path }, top, preview, area), draft: value, value };
}
