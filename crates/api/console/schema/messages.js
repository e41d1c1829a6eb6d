// A list of chat messages, as LangChain, the providers and Tidegate's own gateway write them.

/** @import {Child, Json} from '../types.js' */
import { h } from '../dom.js';
import { clipped, counted, label } from '../format.js';
import { badge, folded } from '../widgets.js';

/** @type {Record<string, string>} */
const SPEAKERS = { human: 'user', user: 'user', ai: 'assistant', AIMessageChunk: 'assistant', assistant: 'assistant', system: 'system', developer: 'system', tool: 'tool' };
const LAST_SHOWN = 30;
const LONGEST_OPEN_RESULT = 600;

/** @param {Json} message */
function speakerOf(message) {
  const name = message?.role ?? message?.type;
  return Object.hasOwn(SPEAKERS, name) && 'content' in message ? SPEAKERS[name] : undefined;
}

/** @param {Json} value */
export function isConversation(value) {
  return Array.isArray(value) && value.length > 0 && value.every(speakerOf);
}

/** @param {Json} message @returns {string} */
export function textOf(message) {
  return [message.content].flat().map((block) => (typeof block === 'string' ? block : block?.type === 'text' ? block.text : '')).join('');
}

/** @param {Json[]} messages @param {(value: Json) => Child} show For what is not text. @returns {HTMLElement} */
export function conversation(messages, show) {
  const earlier = messages.slice(0, -LAST_SHOWN);
  return h(
    'div',
    { class: 'conversation' },
    earlier.length > 0 && folded(counted(earlier.length, 'earlier message'), () => conversation(earlier, show)),
    messages.slice(-LAST_SHOWN).map((message) => turn(message, show)),
  );
}

/** @param {Json} message @param {(value: Json) => Child} show */
function turn(message, show) {
  const { content, tool_calls: calls, name, ...rest } = message;
  const [speaker = '', text] = [speakerOf(message), textOf(message)];
  const said = () => h('p', { class: 'lines' }, text);
  const blocks = [content ?? []].flat().filter((block) => typeof block !== 'string' && block?.type !== 'text');
  const asked = Array.isArray(calls) ? calls : [];
  // A provider may list a tool call among the blocks as well.
  const others = blocks.filter((block) => !asked.some((call) => call?.id && [block?.id, block?.call_id].includes(call.id)));
  const hasMore = Object.keys(rest).some((key) => key !== 'role' && key !== 'type');
  return h(
    'div',
    { class: `turn ${speaker}` },
    h('div', { class: 'buttons' }, h('b', {}, label(speaker)), typeof name === 'string' && h('code', {}, name), rest.status === 'error' && badge('error')),
    text && (speaker !== 'user' && speaker !== 'assistant' && text.length > LONGEST_OPEN_RESULT ? folded(clipped(text, 120), said) : said()),
    others.map((block) => folded(label(String(block?.type ?? 'more')), () => show(block))),
    asked.map((call) => h('div', { class: 'tool-call' }, h('p', {}, 'Calls ', h('code', {}, String(call?.name ?? call?.function?.name))), show(call?.args ?? call?.arguments ?? call?.function?.arguments))),
    hasMore && folded('Details', () => show(rest), 'quiet'),
  );
}
