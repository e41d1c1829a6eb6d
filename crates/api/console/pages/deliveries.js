// Mails, webhooks and results on their way out.

import { asked } from '../address.js';
import { call, may } from '../api.js';
import { fill, h } from '../dom.js';
import { counted, label, number, shortId } from '../format.js';
import { growingList, keepCurrent } from '../live.js';
import { action, badge, facts, heading, notice, tabs, time, withCode } from '../widgets.js';

/** @param {{destination: string, occasion: string, status: string, attempts: number, run_id: string, due_at: string | null, error: string | null, created_at: string}} delivery */
function row({ destination, occasion, status, attempts, run_id: run, due_at: due, error, created_at: made }) {
  const about = facts(label(occasion), h('a', { href: `/runs/${run}` }, `Run ${shortId(run)}`), time(made), counted(attempts, 'attempt'), due && ['next ', time(due)]);
  const standing = badge(status === 'pending' && error ? 'retrying' : status);
  return h('div', { class: 'row' }, h('span', { class: 'about' }, h('b', {}, destination), about, error && h('span', {}, withCode(error))), standing);
}

export async function deliveriesPage() {
  const [isFailing, said] = [asked().show !== 'all', h('div', { class: 'news', role: 'status' })];
  let soon = () => {};
  const empty = isFailing ? 'No delivery is failing.' : 'Nothing has been sent.';
  const list = growingList({ path: '/v1/deliveries', filter: () => ({ failing: String(isFailing) }), step: 50, keyOf: (each) => each.id, draw: row, empty, refresh: () => soon() });
  const retry = async () => {
    fill(said, notice('busy', `Sent again: ${number((await call('POST', '/v1/deliveries/retry')).retried)}.`));
    soon();
  };
  const button = action('Send the failing ones again', retry, 'primary');
  soon = await keepCurrent(async () => (button.hidden = !(await list.load()).some(({ error }) => error) || !may('admin')));
  const views = tabs([['/deliveries', 'Failing', isFailing], ['/deliveries?show=all', 'All', !isFailing]]);
  views.append(button);
  return [heading('Deliveries', 'Mails, webhooks and results, newest first.', views), said, h('div', { class: 'panel flush' }, list.element)];
}
