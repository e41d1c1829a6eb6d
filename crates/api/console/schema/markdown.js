// Markdown, which the server parses, and unified diffs.

import { call } from '../api.js';
import { h } from '../dom.js';
import { notice } from '../widgets.js';

/** @typedef {'close' | {open?: keyof HTMLElementTagNameMap, link?: string, numbered_from?: number, text?: string}} Piece */

/** @param {string} address @param {string} [text] */
export function outwardLink(address, text) {
  return h('a', { href: address, target: '_blank', rel: 'noopener noreferrer' }, text);
}

/** @param {Piece[]} pieces */
function build(pieces) {
  /** @type {ParentNode[]} */
  const open = [document.createDocumentFragment()];
  for (const piece of pieces) {
    const parent = open[open.length - 1];
    if (piece === 'close') open.pop();
    else if (piece.text !== undefined) parent.append(piece.text);
    else open.push(parent.appendChild(piece.link ? outwardLink(piece.link) : h(piece.open ?? 'ol', { start: piece.numbered_from })));
  }
  return open[0];
}

/** @type {WeakMap<Element, Promise<unknown>>} */
const drawing = new WeakMap();

/** Resolves once what `markdown` made has its last form. @param {Element} element */
export const drawn = async (element) => drawing.get(element);

/** It shows its source until the server has answered, and for good if that fails. @param {string} source @param {(element: HTMLElement) => void} [finish] */
export function markdown(source, finish) {
  const element = h('div', { class: 'prose', 'aria-busy': 'true' }, h('p', { class: 'lines' }, source));
  /** @param {Piece[]} pieces */
  const draw = (pieces) => {
    element.replaceChildren(build(pieces));
    finish?.(element);
  };
  drawing.set(element, call('POST', '/console/markdown', source).then(draw, () => {}).finally(() => element.removeAttribute('aria-busy')));
  return element;
}

/** An outline, in which only headings count, however loosely they are typed. All else stands apart. @param {string} source */
export function headings(source) {
  const tidied = source.replaceAll(/^\s*```[^]*?^\s*```|^[ \t]*(#+)[^\S\n]*/gm, (found, marks) => (marks ? `${marks} ` : found));
  return markdown(tidied, (element) => {
    const others = Array.from(element.children).filter((block) => !block.matches('h3, h4, h5, h6'));
    if (others.length > 0) element.append(notice('wary', h('b', {}, 'This is no heading, so it is not part of the outline. Begin a heading with ##.'), others));
  });
}

/** @param {string} unified */
export function diff(unified) {
  // The file names come before the first hunk; inside one, `--- ` is a removed line that begins with dashes.
  const lines = unified.slice(Math.max(0, unified.search(/^@@/m))).split('\n');
  const shown = lines.map((line, place) => {
    if (line.startsWith('@@')) return place > 0 && h('hr');
    return line.slice(1).trim() && !line.startsWith('\\') && h(line[0] === '+' ? 'ins' : line[0] === '-' ? 'del' : 'span', {}, line.slice(1));
  });
  return h('div', { class: 'diff' }, shown);
}
