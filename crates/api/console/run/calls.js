// A run's calls to models and other paid services.

/** @import {Call} from '../types.js' */
import { h } from '../dom.js';
import { duration, label, money, number } from '../format.js';
import { growingList } from '../live.js';
import { shapeOf } from '../schema/read.js';
import { record } from '../schema/show.js';
import { badge, folded, notice, section, withCode } from '../widgets.js';

/** @param {string} title @param {string} text */
function message(title, text) {
  return h('div', {}, h('h3', {}, title), h('pre', { class: 'scrolls', tabindex: 0 }, text));
}

/** @param {Call} call */
function callDetails({ detail, state }) {
  const { messages, answer, error, ...rest } = detail ?? {};
  /** @type {{role: string, content: string}[]} */
  const prompt = Array.isArray(messages) ? messages : [];
  return [
    error && notice('bad', withCode(String(error))),
    ...prompt.map(({ role, content }) => message(`${label(String(role))} message`, String(content))),
    typeof answer === 'string' && message('Answer', answer),
    prompt.length === 0 && h('p', { class: 'quiet' }, state === 'reserved' ? 'The call has not ended.' : 'No prompt or answer was logged.'),
    record(rest, shapeOf({}), 0),
  ];
}

/** @param {Call} call */
function callRow(call) {
  const summary = [
    h('span', { class: 'quiet' }, call.step),
    h('b', {}, call.node),
    h('span', {}, call.service, ' ', call.detail?.error ? badge('failed') : call.state !== 'reported' && badge(call.state)),
    h('span', { class: 'quiet figure' }, `${number(call.input_tokens)} in · ${number(call.output_tokens)} out`, call.duration_ms !== null && ` · ${duration(call.duration_ms)}`),
    h('span', { class: 'figure' }, money(call.cost_usd)),
  ];
  return folded(summary, () => callDetails(call), 'step call');
}

/** @param {string} run @param {() => void} refresh */
export function calls(run, refresh) {
  const list = growingList({ path: `/v1/runs/${run}/calls`, step: 30, keyOf: (call) => call.id, draw: callRow, empty: '', refresh });
  const element = section('Model calls', list.element);
  // A call that has begun may not be listed yet, so an empty list says nothing.
  const load = async () => void (element.hidden = (await list.load()).length === 0);
  return { element, load, wanted: list.wanted };
}
