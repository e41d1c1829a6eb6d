// Sending a decision: on purpose, and with no doubt afterwards about whose decision stands.

/** @import {Gate} from '../types.js' */
/** @import {Decision} from './decision.js' */
import { Problem, call, isMe } from '../api.js';
import { h } from '../dom.js';
import { label } from '../format.js';
import { confirmed, toneOf } from '../widgets.js';
import { approvalsSoFar } from './standing.js';

/** @type {Record<string, string>} */
const DONE = { approve: 'You approved', reject: 'You rejected', abandon: 'You abandoned', raise: 'You raised the budget for', end: 'You ended' };

/**
 * @param {string} id @param {Decision} decision @param {string} subject
 * @param {() => Promise<Gate>} look
 * @returns {Promise<import('../news.js').News | undefined>} Nothing if it was not sent, or another was first.
 */
export async function sendDecision(id, decision, subject, look) {
  const [value, verb] = [decision.whole.value(), decision.verb.textContent];
  const doubts = [...(decision.unsent?.() ?? []).map((unsent) => `${unsent} That will be left out.`), decision.caution?.()].filter(Boolean);
  if (doubts.length > 0 && !(await confirmed(`${verb}?`, doubts.map((doubt) => h('p', {}, doubt)), `Yes, ${verb?.toLowerCase()}`))) return undefined;
  const isRefused = await call('POST', `/v1/gates/${id}/decision`, value).then(
    () => false,
    async (error) => {
      if (error instanceof Problem && error.status === 409 && (await look()).status !== 'open') return true;
      throw error;
    },
  );
  const gate = await look();
  // A decision that is the same as an earlier one is taken as a repeat, whoever made the first.
  const isOwn = gate.status === 'open' || gate.approvals.some(({ by }) => isMe(by)) || isMe({ name: '', key: gate.decided_by_key });
  if (isRefused || !isOwn) return undefined;
  const action = typeof value?.action === 'string' ? value.action : '';
  const done = `${Object.hasOwn(DONE, action) ? DONE[action] : action ? `You chose “${label(action)}” for` : 'You decided on'} “${subject}”.`;
  const count = gate.status === 'open' && !gate.refusal && approvalsSoFar(gate);
  return { tone: count ? 'wary' : toneOf(action), text: count ? `${done} It has ${count}, and waits for more.` : done, offersNext: true };
}
