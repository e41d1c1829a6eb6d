// Chooses the page for the address. Links load whole pages, so nothing of one page outlives it.

import { here } from './address.js';
import { Problem, learnWhoIsSignedIn, may, me } from './api.js';
import { fill, h } from './dom.js';
import { news } from './news.js';
import { auditPage } from './pages/audit.js';
import { budgetPage } from './pages/budget.js';
import { collectionPage, collectionsPage } from './pages/collections.js';
import { deliveriesPage } from './pages/deliveries.js';
import { countMine, inboxPage } from './pages/inbox.js';
import { keysPage } from './pages/keys.js';
import { runsPage } from './pages/runs.js';
import { schedulesPage } from './pages/schedules.js';
import { signInPage, signOut } from './pages/sign-in.js';
import { startPage } from './pages/start.js';
import { stuckPage } from './pages/stuck.js';
import { usagePage } from './pages/usage.js';
import { workersPage } from './pages/workers.js';
import { backtestPage } from './quality/backtest.js';
import { qualityPage } from './quality/page.js';
import { keepPlace } from './place.js';
import { reviewPage } from './review/page.js';
import { runPage } from './run/page.js';
import { action, faultNotice, heading, ignoreRepeatedPresses, tabs, updateTimes } from './widgets.js';

/** @typedef {(name: string) => Promise<import('./types.js').Child>} Page */

/** @typedef {{title: string, page: Page, role?: import('./types.js').Role}} Section */

/** @type {Record<string, Section>} */
const SECTIONS = {
  '': { title: 'Inbox', page: inboxPage },
  runs: { title: 'Runs', page: runsPage },
  start: { title: 'Start a run', page: startPage, role: 'submitter' },
  stuck: { title: 'Stuck', page: stuckPage },
  workers: { title: 'Workers', page: workersPage },
  schedules: { title: 'Schedules', page: schedulesPage },
  usage: { title: 'Usage', page: usagePage },
  quality: { title: 'Quality', page: qualityPage },
  collections: { title: 'Collections', page: collectionsPage },
};
/** These share one entry in the navigation. @type {Record<string, Section>} */
const ADMINISTRATION = {
  budget: { title: 'Budget', page: budgetPage },
  deliveries: { title: 'Deliveries', page: deliveriesPage },
  keys: { title: 'Keys', page: keysPage, role: 'admin' },
  audit: { title: 'Audit log', page: auditPage, role: 'admin' },
};
/** @type {Record<string, Page>} */
const DETAILS = { gates: reviewPage, runs: runPage, collections: collectionPage, backtests: backtestPage };
const RETRY_MS = 2000;

/** @param {Record<string, Section>} sections */
function offered(sections) {
  return Object.entries(sections).filter(([, { role }]) => !role || may(role));
}

/** @param {string} current */
function navigation(current) {
  const links = offered(SECTIONS).map(([path, { title }]) => h('a', { href: `/${path}`, 'aria-current': path === current && 'page' }, title, !path && h('span', { id: 'waiting' })));
  links.push(h('a', { href: '/budget', 'aria-current': current in ADMINISTRATION && 'page' }, 'Admin'));
  const who = h('div', { class: 'who' }, h('span', {}, h('b', {}, me.name), h('small', {}, `${me.role} in ${me.tenant}`)), action('Sign out', signOut));
  return [h('nav', { 'aria-label': 'Sections' }, links), who];
}

/** @param {HTMLElement} main */
async function open(main) {
  const [, first, name] = here().split('/');
  try {
    if (first === 'sign-in') {
      fill(main, await signInPage());
    } else {
      if (!me) {
        await learnWhoIsSignedIn();
        document.getElementById('top')?.append(...navigation(first === 'gates' ? '' : first));
        document.querySelector('nav [aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
      }
      const [page] = await Promise.all([(name ? DETAILS[first] : (SECTIONS[first] ?? ADMINISTRATION[first]).page)(name), first && countMine()]);
      const siblings = first in ADMINISTRATION && tabs(offered(ADMINISTRATION).map(([path, { title }]) => [`/${path}`, title, path === first]));
      fill(main, await news(), siblings, page);
      keepPlace(main);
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

ignoreRepeatedPresses();
setInterval(updateTimes, 20_000);
void open(/** @type {HTMLElement} */ (document.getElementById('main')));
