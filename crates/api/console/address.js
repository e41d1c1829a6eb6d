// Addresses. The console's own begin with `/`, and get the prefix under which a proxy serves it.

const PREFIX = new URL('../..', import.meta.url).pathname.slice(0, -1);

/** @param {string} address */
export function prefixed(address) {
  return address.startsWith('/') ? PREFIX + address : address;
}

/** This page's path, without the prefix. */
export function here() {
  return location.pathname.slice(PREFIX.length);
}

/** The fields of this page's query. */
export function asked() {
  return Object.fromEntries(new URLSearchParams(location.search));
}

/**
 * Leaves the page. It resolves only if Back returns to it, so the button that led away takes no second press.
 * @param {string} path @param {'assign' | 'replace'} [how]
 */
export function go(path, how = 'assign') {
  dispatchEvent(new Event('leaving'));
  location[how](prefixed(path));
  return new Promise((resolve) => addEventListener('pageshow', (event) => event.persisted && resolve(null)));
}
