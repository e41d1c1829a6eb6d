// A gate: what it shows, and the decision.

/** @import {Gate, Json, Run} from '../types.js' */
import { go } from '../address.js';
import { call, get, graphOf, isMe, workflows } from '../api.js';
import { fill, h, region } from '../dom.js';
import { keepDraft } from '../drafts.js';
import { label } from '../format.js';
import { keepCurrent } from '../live.js';
import { announce } from '../news.js';
import { form } from '../schema/form.js';
import { isConversation } from '../schema/messages.js';
import { hinted, isRecord, payloadShape, subjectOf } from '../schema/read.js';
import { facts, graveAction, heading, nameOf, notice, section, time } from '../widgets.js';
import { BUDGET_GATE, withBudget } from './budget.js';
import { conversationsOf, remarkAnswered, submittedPages } from './context.js';
import { decisionFor } from './decision.js';
import { arrange } from './layout.js';
import { sendDecision } from './sending.js';
import { decidedSoFar, headline, whyNotMine } from './standing.js';

/** Well within the time for which the server believes it. */
const SAY_WORKING_EVERY_MS = 60_000;

/** Tells others, for as long as this page is in view, that its reader is working on the gate. @param {string} id */
function presence(id) {
  let saidAt = 0;
  const say = (/** @type {string} */ method) => call(method, `/v1/gates/${id}/working`).catch(() => {});
  addEventListener('pagehide', () => saidAt && say('DELETE'));
  /** @param {Gate} gate */
  return (gate) => {
    if (gate.status !== 'open' || whyNotMine(gate) || (gate.working.some(isMe) && Date.now() - saidAt < SAY_WORKING_EVERY_MS)) return;
    saidAt = Date.now();
    void say('POST');
  };
}

/** On a phone the decision is far down, so a bar leads to it while it is out of view. @param {HTMLElement} verdict */
function wayTo(verdict) {
  const reach = () => {
    verdict.scrollIntoView();
    /** @type {HTMLElement | null} */ (verdict.querySelector('input:checked, input, textarea, select'))?.focus({ preventScroll: true });
  };
  const bar = h('div', { class: 'reach' }, h('button', { type: 'button', class: 'primary', onclick: reach }, 'Go to the decision'));
  new IntersectionObserver((seen) => (bar.hidden = seen[seen.length - 1].isIntersecting), { rootMargin: '0px 0px -80px' }).observe(verdict);
  return bar;
}

/** The approval that the reader's must agree with, as a draft with their own note. @param {Gate} gate @param {Json} typed */
function proposal({ approvals }, typed) {
  const last = approvals.at(-1)?.decision;
  return isRecord(last) ? { ...last, note: typed?.note } : last;
}

/** What the last approval makes of the proposal, as a text to compare. @param {Gate} gate */
function changesIn({ approvals }) {
  const last = approvals.at(-1)?.decision;
  return JSON.stringify(Object.entries(isRecord(last) ? last : {}).filter(([name, value]) => name !== 'note' && value !== null && !(name === 'action' && value === 'approve')));
}

/** @param {string} id */
export async function reviewPage(id) {
  /** @type {[Gate, Awaited<ReturnType<typeof workflows>>]} */
  let [gate, graphs] = await Promise.all([get(`/v1/gates/${id}`), workflows()]);
  const [graph, isBudget] = [graphOf(graphs, gate), gate.name === BUDGET_GATE];
  const shape = payloadShape(graph, gate.name);
  /** @type {[Run, HTMLElement | undefined]} */
  const [run, remark] = await Promise.all([get(`/v1/runs/${gate.run_id}`), isBudget ? undefined : remarkAnswered(gate, graph)]);
  const lacksConversation = graph?.dynamic && gate.status === 'open' && !Object.values(gate.payload ?? {}).some(isConversation);
  const [pages, said] = await Promise.all([isBudget ? [] : submittedPages(run, graph), lacksConversation ? conversationsOf(run) : []]);
  const subject = hinted(gate.payload, shape, 'title').join(' ') || subjectOf(run, graph);

  const [page, asking, warnings] = [h('div', { class: 'review' }), h('div', { class: 'stack' }), h('div', { class: 'stack', role: 'status' })];
  const [news, soFar] = [region(headline), region((/** @type {Gate} */ now) => decidedSoFar(now, shape))];
  const verdict = section('Decision', soFar.element, asking);
  verdict.classList.add('verdict');
  const changesAtFirst = changesIn(gate);
  let follow = () => {};

  /** @param {Json} typed */
  const draw = (typed) => {
    const [refusal, plain] = [whyNotMine(gate), decisionFor(gate, shape, typed ?? proposal(gate, typed))];
    const decision = isBudget ? withBudget(gate, plain) : plain;
    // After another's decision the fields stay, so that what was typed can be copied.
    const hasForm = !refusal && (gate.status === 'open' || typed !== undefined);
    const { top, main, side } = arrange(gate, shape, hasForm || isBudget ? decision : { replaces: new Map() });
    const lead = gate.approvals.at(-1)?.by;
    // The reader may be far past the place that has changed.
    const swapped = lead && !isMe(lead) && typed === undefined && changesIn(gate) !== changesAtFirst && `${nameOf(lead)} changed this after you opened it, and the page has taken their changes over. Go on only if you have read them.`;
    const send = async () => {
      const done = await sendDecision(id, { ...decision, caution: () => decision.caution?.() || swapped || false }, subject, look);
      if (!done) return;
      draft.forget();
      announce(done);
      await go(`/runs/${gate.run_id}`);
    };
    const adopt = async () => draft.replace(proposal(gate, decision.whole.draft()));
    const joining = lead && !isMe(lead) && typed !== undefined && graveAction('Start from their decision', `What ${nameOf(lead)} approved replaces your edits and choices. Your note stays.`, adopt);
    const startsFrom = lead && hasForm && typed === undefined && notice('busy', `This page starts from the approval given by ${isMe(lead) ? 'you' : nameOf(lead)}, with its edits.`);
    const discard = async () => {
      draft.forget();
      draft.redraw();
    };
    const kept = h('div', { class: 'stack if-closed' }, h('p', { class: 'help' }, 'What you typed is kept here.'), graveAction('Discard it', 'What you typed on this page is deleted.', discard));
    fill(asking, hasForm ? [kept, joining, form([decision.whole.element, warnings], decision.verb, send, page)] : gate.status === 'open' && h('p', { class: 'quiet' }, refusal));
    fill(page, h('div', { class: 'stack reading' }, startsFrom, top, remark, main, pages, said), h('div', { class: 'stack beside' }, verdict, side));
    follow = () => {
      decision.update();
      fill(warnings, decision.unsent?.().map((unsent) => notice('wary', unsent)));
    };
    follow();
    return decision.whole.draft;
  };
  page.addEventListener('input', () => follow());
  const draft = keepDraft(`gate ${id}`, `${label(gate.name)}: ${subject}`, page, draw);

  const [sayWorking, terms] = [presence(id), () => JSON.stringify([whyNotMine(gate), gate.approvals.at(-1)])];
  const look = async () => {
    const before = terms();
    gate = await get(`/v1/gates/${id}`);
    if (gate.status === 'open' && terms() !== before) draft.redraw();
    for (const part of [news, soFar]) part.update(gate);
    page.classList.toggle('closed', gate.status !== 'open');
    sayWorking(gate);
    return gate;
  };
  await keepCurrent(look);

  const about = facts(
    label(gate.name),
    h('a', { href: `/runs/${run.id}` }, `${run.workflow} run`),
    ['opened ', time(gate.opened_at)],
    gate.status === 'open' && gate.deadline_at && ['due ', time(gate.deadline_at)],
  );
  return [heading(subject, about), h('div', { class: 'headline', role: 'status' }, news.element), page, wayTo(verdict)];
}
