// The workers, and the work that waits for them.

/** @import {Queue, Worker} from '../types.js' */
import { get } from '../api.js';
import { h, region } from '../dom.js';
import { duration, number } from '../format.js';
import { keepCurrent } from '../live.js';
import { badge, bar, facts, heading, section, table, time, withCode } from '../widgets.js';

const MOST_STEPS_SHOWN = 8;

/** @param {Worker} worker */
function workerRow({ name, alive, workflows, queues, slots, busy, running, started_at: began }) {
  const steps = running.slice(0, MOST_STEPS_SHOWN).map((step) => h('a', { href: `/runs/${step.run_id}` }, `${step.workflow}: ${step.node}`));
  const about = h(
    'span',
    { class: 'about' },
    h('span', {}, h('b', {}, name), ' ', badge(alive ? 'alive' : 'silent')),
    facts(['began ', time(began)], queues ? `queues: ${queues.join(', ')}` : 'every queue', workflows.join(', ')),
    steps.length > 0 && facts('running', ...steps, running.length > steps.length && `${running.length - steps.length} more`),
  );
  return h('div', { class: 'row' }, about, h('span', { class: 'score' }, bar(busy / slots), `${busy} of ${slots} busy`));
}

/** @param {Queue} queue */
function queueRow(queue) {
  const counts = [queue.ready, queue.running, queue.scheduled, queue.blocked, queue.paused].map(number);
  const oldest = queue.oldest_ready_seconds === null ? '–' : duration(queue.oldest_ready_seconds * 1000);
  return [`${queue.workflow} v${queue.version}`, queue.queue, ...counts, oldest, queue.workers || badge('no_worker')];
}

export async function workersPage() {
  const nobody = () => h('div', { class: 'empty' }, withCode('No worker is running. Start one with `tidegate worker`.'));
  const workers = region((/** @type {Worker[]} */ all) => (all.length > 0 ? h('div', { class: 'rows' }, all.map(workerRow)) : nobody()));
  const columns = ['Workflow', 'Queue', 'Ready', 'Running', 'Due later', 'At a limit', 'Paused', 'Oldest ready', 'Workers'];
  const queues = region((/** @type {Queue[]} */ all) => (all.length > 0 ? table('Queues', columns, all.map(queueRow)) : h('div', { class: 'empty' }, 'No step is waiting or running.')));
  await keepCurrent(async () => {
    const [fleet, depths] = await Promise.all([get('/v1/workers'), get('/v1/queues')]);
    workers.update(fleet.items);
    queues.update(depths.items);
  });
  return [heading('Workers'), h('div', { class: 'stack' }, h('div', { class: 'panel flush' }, workers.element), section('Queues', queues.element))];
}
