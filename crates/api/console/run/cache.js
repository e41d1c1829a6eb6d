// Taking a run's result out of the cache.

import { call, get } from '../api.js';
import { fill, h } from '../dom.js';
import { graveAction } from '../widgets.js';

/** It holds a button once the cache is known to hold the result. @param {string} run */
export function cacheButton(run) {
  const [path, place] = [`/v1/runs/${run}/cache`, h('span', { role: 'status' })];
  const remove = () => call('DELETE', path).then(() => fill(place, 'Taken out of the cache.'));
  const warning = 'The next request like this one makes a new result, and pays for it. This run stays as it is.';
  get(path).then(
    ({ is_cached: isCached }) => fill(place, isCached && graveAction('Take it out of the cache', warning, remove)),
    // The page itself says when the server is away.
    () => {},
  );
  return place;
}
