// Building and updating nodes. Text only ever becomes a text node.

/** @import {Child, Leaf} from './types.js' */
import { prefixed } from './address.js';

/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => unknown)>} Attributes */

/** @param {Child[]} children */
function nodes(children) {
  const leaves = /** @type {Leaf[]} */ (children.flat(2));
  return leaves.flatMap((leaf) => (leaf instanceof Node ? leaf : leaf || leaf === 0 ? String(leaf) : []));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function is a listener, and `false` or nothing leaves the attribute out.
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.replace(/^on/, ''), value);
    else if (typeof value === 'string' && (name === 'href' || name === 'src')) element.setAttribute(name, prefixed(value));
    else if (value || value === 0 || value === '') element.setAttribute(name, value === true ? '' : String(value));
  }
  for (const node of nodes(children)) element.append(node);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren();
  furnish(element, {}, children);
}

let lastId = 0;

export function newId() {
  return `id-${++lastId}`;
}

/** @type {WeakMap<Element, {key: string, drawnFrom: string}>} */
const drawn = new WeakMap();
const FOCUSABLE = 'a[href], button, summary, input, select, textarea';

/**
 * Makes the children of `parent` show `items`. A child whose item is unchanged is left alone, so a live page
 * takes away no selection and no typed text; one that is drawn anew keeps its focus and stays open.
 * @template T
 * @param {Element} parent
 * @param {T[]} items
 * @param {(item: T) => string | number} keyOf
 * @param {(item: T) => Element} draw
 */
export function sync(parent, items, keyOf, draw) {
  const keys = new Set(items.map((item) => String(keyOf(item))));
  /** @type {Map<string, Element>} */
  const kept = new Map();
  for (const child of Array.from(parent.children)) {
    const key = drawn.get(child)?.key;
    if (key !== undefined && keys.has(key)) kept.set(key, child);
    else child.remove();
  }
  let next = parent.firstElementChild;
  for (const item of items) {
    const [key, drawnFrom] = [String(keyOf(item)), JSON.stringify(item)];
    const old = kept.get(key);
    const child = old && drawn.get(old)?.drawnFrom === drawnFrom ? old : draw(item);
    drawn.set(child, { key, drawnFrom });
    if (old === next) next = next?.nextElementSibling ?? null;
    else parent.insertBefore(old ?? child, next);
    if (old && old !== child) replace(old, child);
  }
}

/** @param {Element} old @param {Element} fresh */
function replace(old, fresh) {
  const focused = Array.from(old.querySelectorAll(FOCUSABLE)).findIndex((control) => control === document.activeElement);
  if (old instanceof HTMLDetailsElement && fresh instanceof HTMLDetailsElement) fresh.open = old.open;
  const folds = old.querySelectorAll('details');
  fresh.querySelectorAll('details').forEach((fold, place) => (fold.open = folds[place]?.open ?? fold.open));
  old.replaceWith(fresh);
  /** @type {HTMLElement | undefined} */ (fresh.querySelectorAll(FOCUSABLE)[focused])?.focus({ preventScroll: true });
}

/**
 * A part of a page that is drawn anew whenever what it shows has changed.
 * @template T
 * @param {(shown: T) => Child} draw
 */
export function region(draw) {
  const element = h('div', { class: 'region' });
  /** @param {T} shown */
  const update = (shown) => sync(element, [shown], () => 0, () => h('div', { class: 'region' }, draw(shown)));
  return { element, update };
}
