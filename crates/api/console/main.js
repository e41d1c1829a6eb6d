// Chooses the page for the address. Links load whole pages, so nothing of one page outlives it.

import { Problem, call, learnWhoIsSignedIn, may, me } from './api.js';
import { fill, h } from './dom.js';
import { forgetAllDrafts } from './drafts.js';
import { collectionPage, collectionsPage } from './pages/collections.js';
import { inboxPage } from './pages/inbox.js';
import { runsPage } from './pages/runs.js';
import { schedulesPage } from './pages/schedules.js';
import { signInPage } from './pages/sign-in.js';
import { startPage } from './pages/start.js';
import { stuckPage } from './pages/stuck.js';
import { usagePage } from './pages/usage.js';
import { workersPage } from './pages/workers.js';
import { reviewPage } from './review/page.js';
import { runPage } from './run/page.js';
import { action, faultNotice, heading, updateTimes } from './widgets.js';

/** @typedef {(name: string) => Promise<import('./types.js').Child>} Page */

/** @type {Record<string, {title: string, page: Page}>} */
const SECTIONS = {
  '': { title: 'Inbox', page: inboxPage },
  runs: { title: 'Runs', page: runsPage },
  start: { title: 'Start a run', page: startPage },
  stuck: { title: 'Stuck', page: stuckPage },
  workers: { title: 'Workers', page: workersPage },
  schedules: { title: 'Schedules', page: schedulesPage },
  usage: { title: 'Usage', page: usagePage },
  collections: { title: 'Collections', page: collectionsPage },
};
/** @type {Record<string, Page>} */
const DETAILS = { gates: reviewPage, runs: runPage, collections: collectionPage };
const RETRY_MS = 2000;

async function signOut() {
  await call('DELETE', '/console/sign-in');
  forgetAllDrafts();
  location.assign('/sign-in');
}

/** @param {string} current */
function navigation(current) {
  const links = Object.entries(SECTIONS)
    .filter(([path]) => path !== 'start' || may('submitter'))
    .map(([path, { title }]) => h('a', { href: `/${path}`, 'aria-current': path === current && 'page' }, title));
  const who = h('div', { class: 'who' }, h('span', {}, h('b', {}, me.name), h('small', {}, `${me.role} in ${me.tenant}`)), action('Sign out', signOut));
  return [h('nav', { 'aria-label': 'Sections' }, links), who];
}

/** @param {HTMLElement} main */
async function open(main) {
  const [, first, name] = location.pathname.split('/');
  try {
    if (first === 'sign-in') {
      fill(main, await signInPage());
    } else {
      if (!me) {
        await learnWhoIsSignedIn();
        document.getElementById('top')?.append(...navigation(first === 'gates' ? '' : first));
      }
      fill(main, await (name ? DETAILS[first] : SECTIONS[first].page)(name));
    }
  } catch (error) {
    const status = error instanceof Problem ? error.status : 400;
    if (status === 401) return;
    fill(main, heading(status === 404 ? 'Not found' : 'This page cannot be shown'), faultNotice(error));
    if (status === 0 || status >= 500) setTimeout(() => open(main), RETRY_MS);
  }
  main.ariaBusy = null;
  /** @type {HTMLElement | null} */ (main.querySelector('[autofocus]'))?.focus();
}

setInterval(updateTimes, 20_000);
void open(/** @type {HTMLElement} */ (document.getElementById('main')));
