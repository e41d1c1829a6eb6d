// What running steps are writing, from the run's events.

/** @import {Run, RunEvent} from '../types.js' */
import { prefixed } from '../address.js';
import { h } from '../dom.js';
import { section } from '../widgets.js';

/** Enough to catch up with the steps now running, without the history of a large run. */
const EVENTS_BACK = 600;
const MOST_STEPS_SHOWN = 4;
const LONGEST_TEXT = 20_000;
const KINDS = ['token', 'progress', 'error', 'stage_start', 'stage_finish', 'gate_opened', 'gate_decided', 'run_waiting', 'run_finished'];

/** @param {string} id @param {() => void} changed Called when more than the text has changed. */
export function stream(id, changed) {
  const steps = h('div', { class: 'stack' });
  const element = section('Being written', steps);
  element.hidden = true;
  /** @type {Map<number, {element: HTMLElement, note: HTMLElement, text: HTMLElement}>} */
  const shown = new Map();
  /** @type {EventSource | undefined} */
  let source;
  /** @type {number | undefined} */
  let last;

  /** @param {RunEvent} event */
  function panelFor({ step, stage, branch }) {
    if (!shown.has(step) && shown.size < MOST_STEPS_SHOWN) {
      const [note, text] = [h('span', { class: 'quiet' }), h('pre', { class: 'scrolls tokens', tabindex: 0 })];
      const title = h('div', { class: 'spread' }, h('b', {}, stage, typeof branch === 'number' && ` [${branch}]`), note);
      shown.set(step, { element: steps.appendChild(h('div', {}, title, text)), note, text });
    }
    return shown.get(step);
  }

  /** @param {number} step */
  function drop(step) {
    shown.get(step)?.element.remove();
    shown.delete(step);
  }

  /** @param {Event} message The browser's own `error` has the name of one of ours, and no data. */
  function take(message) {
    if (!(message instanceof MessageEvent)) return;
    /** @type {RunEvent} */
    const event = JSON.parse(message.data);
    last = event.id;
    const panel = (event.type === 'token' || event.type === 'progress') && panelFor(event);
    if (panel && event.type === 'progress') panel.note.textContent = event.message ?? '';
    else if (panel) append(panel.text, event.text ?? '');
    else if (event.type !== 'token') drop(event.step);
    if (event.type !== 'token') changed();
    element.hidden = shown.size === 0;
  }

  /** A browser gives a host few connections, so a stream is held only by a page in view, for a run that moves. @param {Run} run */
  function follow(run) {
    const isMoving = run.status === 'running' || run.status === 'queued' || (run.status === 'paused' && shown.size > 0);
    if (!isMoving) {
      source?.close();
      Array.from(shown.keys()).forEach(drop);
      [last, element.hidden] = [run.last_event_id, true];
    } else if (!source || source.readyState === EventSource.CLOSED) {
      last = Math.max(last ?? 0, run.last_event_id - EVENTS_BACK);
      source = new EventSource(prefixed(`/v1/runs/${id}/events?after=${last}`));
      for (const kind of KINDS) source.addEventListener(kind, take);
    }
  }
  document.addEventListener('visibilitychange', () => document.hidden && source?.close());
  return { element, follow };
}

/** It follows the end unless the reader has scrolled away. @param {HTMLElement} pane @param {string} more */
function append(pane, more) {
  const isAtEnd = pane.scrollHeight - pane.scrollTop - pane.clientHeight < 24;
  pane.textContent = (pane.textContent + more).slice(-LONGEST_TEXT);
  if (isAtEnd) pane.scrollTop = pane.scrollHeight;
}
