// How a gate stands for its reader: whether it is theirs, who else is at it, and what has been decided.

/** @import {Gate, Shape} from '../types.js' */
import { isMe, may, me } from '../api.js';
import { h } from '../dom.js';
import { counted, label } from '../format.js';
import { badge, facts, nameOf, notice, time, withCode } from '../widgets.js';
import { BUDGET_GATE } from './budget.js';
import { deciderOf, particulars } from './context.js';

/** @param {Gate} gate */
export function whyNotMine({ groups }) {
  if (!may('reviewer')) return `Your role is ${me.role}. A reviewer or an admin decides.`;
  const isMine = may('admin') || groups.length === 0 || groups.some((group) => me.groups.includes(group));
  return isMine ? '' : `This is for ${groups.join(' or ')} to decide.`;
}

/** @param {Gate} gate */
export function othersAtWork({ working }) {
  const others = working.filter((person) => !isMe(person)).map(nameOf);
  return others.length > 0 && `${others.join(' and ')} ${others.length > 1 ? 'are' : 'is'} working on this`;
}

/** @param {Gate} gate */
export function approvalsSoFar({ four_eyes: rule, approvals }) {
  return rule && rule.quorum > 1 && `${approvals.filter(({ counts }) => counts).length} of ${counted(rule.quorum, 'approval')}`;
}

/** @param {Gate} gate */
function whyClosed(gate) {
  if (gate.status === 'decided') return [h('b', {}, deciderOf(gate)), ' decided this ', time(gate.decided_at ?? ''), '.'];
  if (gate.name === BUDGET_GATE) return gate.status === 'expired' ? 'The budget has changed or a new day has begun, so the run no longer waits here.' : 'Nothing waits for this budget any more.';
  return gate.status === 'expired' ? 'The time for this decision has passed.' : 'The run was stopped, so there is nothing to decide.';
}

/** What stays at the top of the window. @param {Gate} gate */
export function headline(gate) {
  const others = othersAtWork(gate);
  return gate.status === 'open' ? others && notice('wary', `${others}.`) : notice('busy', whyClosed(gate), ' ', h('a', { href: `/runs/${gate.run_id}` }, 'See the run'));
}

/** What stands above the decision's fields. @param {Gate} gate @param {Shape} shape */
export function decidedSoFar(gate, shape) {
  const { refusal, approvals, decision } = gate;
  const [isOpen, count] = [gate.status === 'open', approvalsSoFar(gate)];
  const given = approvals.map(({ by, decision: own, at, counts }) => {
    const isOther = typeof own?.action === 'string' && own.action !== 'approve';
    const did = isOther ? `chose “${label(own.action)}”${counts ? '' : ', which no longer counts'}` : counts ? 'approved' : 'approved another version';
    return h('div', {}, facts(h('b', {}, nameOf(by)), did, time(at)), particulars(own, gate, shape));
  });
  return [
    isOpen && refusal && notice('bad', h('p', {}, 'The workflow refused the decision of ', h('b', {}, refusal.decided_by), ': ', withCode(refusal.reason)), particulars(refusal.decision, gate, shape)),
    isOpen && gate.barred.some(isMe) && notice('wary', 'You submitted this run, so somebody else must approve it.'),
    count && notice('plain stack', h('p', {}, h('b', {}, `${count}.`), isOpen && ' All must be of the same text and choices.'), given),
    !isOpen && gate.decided_by !== null && h('div', {}, facts(typeof decision?.action === 'string' && badge(decision.action), h('b', {}, deciderOf(gate))), particulars(decision, gate, shape)),
  ];
}
