// The runs, newest first. The filters are in the address, so a view can be shared and gone back to.

/** @import {Graph, Run} from '../types.js' */
import { asked as inAddress } from '../address.js';
import { graphOf, newest, workflows } from '../api.js';
import { h } from '../dom.js';
import { duration, label, money, shortId } from '../format.js';
import { growingList, keepCurrent } from '../live.js';
import { subjectOf } from '../schema/read.js';
import { facts, heading, labelled, select, standingOf, time } from '../widgets.js';

const STATUSES = ['queued', 'running', 'waiting', 'paused', 'succeeded', 'failed', 'cancelled'];

/** @param {Run} run @param {Graph[]} graphs */
function row(run, graphs) {
  const where = run.error ? `failed in ${run.error.node}` : run.current_stages.length > 0 && `at ${run.current_stages.join(', ')}`;
  const about = facts(run.workflow, h('code', {}, shortId(run.id)), run.project, run.parent_id && 'child run', where);
  const figures = facts(
    time(run.created_at),
    run.finished_at && `took ${duration(Date.parse(run.finished_at) - Date.parse(run.created_at))}`,
    Boolean(run.usage.cost_usd) && money(run.usage.cost_usd),
  );
  const subject = h('span', { class: 'about' }, h('b', {}, subjectOf(run, graphOf(graphs, run))), about);
  return h('a', { class: 'row', href: `/runs/${run.id}` }, subject, h('span', { class: 'aside' }, h('span', { class: 'buttons' }, standingOf(run)), figures));
}

/** The start of a day in the reader's time zone. @param {string | undefined} day @param {number} daysLater */
function midnight(day, daysLater) {
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return day ? start.toJSON() : null;
}

export async function runsPage() {
  const [graphs, asked] = [await workflows(), inAddress()];
  /** @type {(name: string, options: string[], text: (option: string) => string) => HTMLElement} */
  const choice = (name, options, text) => {
    const all = new Set(['', ...options, asked[name] ?? '']);
    return labelled(label(name), select(Array.from(all, (option) => [option, option ? text(option) : 'Any']), asked[name], name));
  };
  const typed = (/** @type {string} */ name, /** @type {string} */ type) => labelled(label(name), h('input', { name, type, value: asked[name] }));
  const filters = h(
    'form',
    { class: 'filters' },
    typed('search', 'search'),
    choice('workflow', newest(graphs).map(({ name }) => name), String),
    choice('status', STATUSES, label),
    [typed('outcome', 'text'), typed('project', 'text'), typed('schedule', 'text'), typed('from', 'date'), typed('until', 'date')],
    h('button', {}, 'Filter'),
  );
  const { search, workflow, status, outcome, project, schedule } = asked;
  let soon = () => {};
  const runs = growingList({
    path: '/v1/runs',
    filter: () => ({ search, workflow, status, outcome, project, schedule, created_after: midnight(asked.from, 0), created_before: midnight(asked.until, 1) }),
    step: 30,
    keyOf: (run) => run.id,
    draw: (run) => row(run, graphs),
    empty: Object.values(asked).some(Boolean) ? ['No run matches. ', h('a', { href: '/runs' }, 'Clear the filters')] : 'There are no runs yet.',
    refresh: () => soon(),
  });
  soon = await keepCurrent(runs.load);
  return [heading('Runs', 'Newest first.'), filters, h('div', { class: 'panel flush' }, runs.element)];
}
