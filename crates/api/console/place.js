// Where the reader was on a page, for when Back returns to it.

/** @import {Json} from './types.js' */

/** @param {string} name @returns {Json} */
export function recalled(name) {
  return history.state?.[name];
}

/** @param {string} name @param {Json} value */
export function remember(name, value) {
  history.replaceState({ ...history.state, [name]: value }, '');
}

/** Call it once the page is drawn. Rows may have come or gone meanwhile, so it goes by the link that was followed. @param {HTMLElement} main */
export function keepPlace(main) {
  const [place, [arrival]] = [recalled('place'), /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'))];
  if (place && arrival?.type === 'back_forward') {
    const link = Array.from(main.querySelectorAll('a')).find(({ href }) => href === place.href);
    scrollTo(0, link ? scrollY + link.getBoundingClientRect().top - place.top : place.scroll);
    link?.focus({ preventScroll: true });
  }
  main.addEventListener('click', ({ target }) => {
    const link = /** @type {Element} */ (target).closest('a');
    if (link) remember('place', { href: link.href, top: link.getBoundingClientRect().top, scroll: scrollY });
  });
}
