// Keeping the paragraph that is being read where it is, when a text and its source change places.

import { h } from '../dom.js';

/** The blocks of `preview` that can be found in `source`, each with where it begins there. @param {HTMLElement} preview @param {string} source */
function blocksOf(preview, source) {
  let from = 0;
  return Array.from(preview.querySelectorAll('.prose > *')).flatMap((block) => {
    const opening = document.createTreeWalker(block, NodeFilter.SHOW_TEXT).nextNode()?.textContent?.slice(0, 40);
    const offset = opening ? source.indexOf(opening, from) : -1;
    if (offset < 0) return [];
    from = offset + 1;
    return [{ block, offset }];
  });
}

/** How far down the window each of `offsets` stands. A text area does not say, so a copy of it is measured. @param {HTMLTextAreaElement} area @param {number[]} offsets */
function heightsIn(area, offsets) {
  const copy = h('div', { class: 'writing copy' }, area.value);
  copy.style.width = `${area.getBoundingClientRect().width}px`;
  area.before(copy);
  const range = document.createRange();
  const heights = offsets.map((offset) => {
    range.setStart(copy.childNodes[0], offset);
    range.setEnd(copy.childNodes[0], offset + 1);
    return range.getBoundingClientRect().top;
  });
  copy.remove();
  return heights;
}

/** Shows whichever of the two is hidden. @param {HTMLElement} preview @param {HTMLTextAreaElement} area @param {HTMLElement} toolbar It covers what is above. */
export function switchInPlace(preview, area, toolbar) {
  const blocks = blocksOf(preview, area.value);
  const heights = () => (area.hidden ? blocks.map(({ block }) => block.getBoundingClientRect().top) : heightsIn(area, blocks.map(({ offset }) => offset)));
  const [before, edge] = [heights(), toolbar.getBoundingClientRect().bottom];
  const place = before.findIndex((height) => height >= edge);
  [area.hidden, preview.hidden] = [preview.hidden, area.hidden];
  // At the text's start nothing has scrolled away, and the page stays as it is.
  if (place !== 0 && blocks.length > 0) scrollBy(0, (heights().at(place) ?? 0) - (before.at(place) ?? 0));
  if (area.hidden) return;
  const offset = blocks.at(place)?.offset ?? 0;
  area.setSelectionRange(offset, offset);
  area.focus({ preventScroll: true });
}
