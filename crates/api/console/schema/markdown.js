// Markdown, which the server parses, and unified diffs.

import { call } from '../api.js';
import { h } from '../dom.js';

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

/** It shows its source until the server has answered, and for good if that fails. @param {string} source */
export function markdown(source) {
  const element = h('div', { class: 'prose', 'aria-busy': 'true' }, h('p', { class: 'lines' }, source));
  void call('POST', '/console/markdown', source)
    .then((pieces) => element.replaceChildren(build(pieces)), () => {})
    .finally(() => element.removeAttribute('aria-busy'));
  return element;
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
