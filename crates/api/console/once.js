// Paid actions that happen once, however often they are sent.

/** @import {Json} from './types.js' */
import { go } from './address.js';
import { Problem, me, request } from './api.js';
import { announce } from './news.js';
import { randomSecret, slot } from './storage.js';

/** For a browser that stores nothing. @type {Map<string, string>} */
const unanswered = new Map();

/**
 * Gives `send` an idempotency key. It stays the same, through reloads too, until it is known what became of it.
 * @template T
 * @param {string} name Of the action. @param {(key: string) => Promise<T>} send
 */
export async function once(name, send) {
  const kept = slot(`once ${me.id} ${name}`);
  const key = kept.read() ?? unanswered.get(name) ?? `console-${randomSecret()}`;
  const settle = () => [kept.forget(), unanswered.delete(name)];
  kept.write(key);
  unanswered.set(name, key);
  const answer = await send(key).catch((error) => {
    const [, run] = (error.status === 409 && error.message.match(/idempotency key .*started run (\S+)/)) || [];
    if (!run) throw error;
    settle();
    throw Object.assign(new Problem('an earlier press started a run, before your changes. Press again only if you want a second one', 409), { run });
  });
  settle();
  return answer;
}

/** Starts a run and opens it. @param {string} name @param {string} path @param {Json} [body] @param {() => void} [started] */
export async function startOnce(name, path, body, started) {
  const [run, status] = await once(name, async (key) => {
    const response = await request('POST', path, body, { 'idempotency-key': key });
    return [await response.json(), response.status];
  });
  if (status === 200) announce({ tone: 'busy', text: 'An earlier press had started this run, so no second one was started.' });
  started?.();
  await go(`/runs/${run.id}`);
}
