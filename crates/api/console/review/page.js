// A gate: what it shows, and the decision.

/** @import {Gate, Json, Run, Shape} from '../types.js' */
/** @import {Decision} from './decision.js' */
import { Problem, call, get, graphOf, may, me, workflows } from '../api.js';
import { fill, h, region } from '../dom.js';
import { draftOf } from '../drafts.js';
import { label } from '../format.js';
import { keepCurrent } from '../live.js';
import { form } from '../schema/form.js';
import { isConversation } from '../schema/messages.js';
import { hinted, isRecord, payloadShape, shapeOf, subjectOf, titleOf } from '../schema/read.js';
import { isBrief, record, show, shownFields } from '../schema/show.js';
import { facts, heading, notice, section, time } from '../widgets.js';
import { decisionFor } from './decision.js';

/** @param {string} id */
export async function reviewPage(id) {
  /** @type {[Gate, Awaited<ReturnType<typeof workflows>>]} */
  const [gate, graphs] = await Promise.all([get(`/v1/gates/${id}`), workflows()]);
  /** @type {Run} */
  const run = await get(`/v1/runs/${gate.run_id}`);
  const [graph, draft] = [graphOf(graphs, gate), draftOf(`gate ${gate.id}`)];
  const shape = payloadShape(graph, gate.name);
  const decision = decisionFor(gate, shape, draft.read());
  const refusal = whyNotMine(gate);
  const hasForm = !refusal && (gate.status === 'open' || draft.read() !== undefined);

  const page = h('div', { class: 'review' });
  const outcome = region(closingNotice);
  outcome.element.role = 'status';
  /** @returns {Promise<Gate>} */
  const look = async () => {
    const now = await get(`/v1/gates/${gate.id}`);
    outcome.update(now);
    // The fields stay, so that what was typed can be copied.
    page.classList.toggle('closed', now.status !== 'open');
    return now;
  };
  const send = async () => {
    await call('POST', `/v1/gates/${gate.id}/decision`, decision.whole.value()).catch(async (error) => {
      if (!(error instanceof Problem && error.status === 409) || (await look()).status === 'open') throw error;
    });
    // A decision that is the same as an earlier one is taken as a repeat, whoever made the first.
    if ((await look()).decided_by !== me.name) return;
    draft.forget();
    location.assign(`/runs/${gate.run_id}`);
  };
  page.addEventListener('input', () => {
    decision.update();
    draft.write(decision.whole.draft());
  });
  decision.update();
  await keepCurrent(look);

  const { top, main, side } = arrange(gate, shape, hasForm ? decision : { replaces: new Map() });
  if (graph?.dynamic && gate.status === 'open' && !Object.values(gate.payload ?? {}).some(isConversation)) main.push(...(await conversationsOf(run)));
  const asking = hasForm ? form(decision.whole.element, decision.verb, send, page) : gate.status === 'open' && h('p', { class: 'quiet' }, refusal);
  const verdict = section('Decision', outcome.element, asking);
  verdict.classList.add('verdict');
  fill(page, h('div', { class: 'stack reading' }, top, main), h('div', { class: 'stack beside' }, verdict, side));
  const about = facts(
    label(gate.name),
    h('a', { href: `/runs/${run.id}` }, `${run.workflow} run`),
    ['opened ', time(gate.opened_at)],
    gate.status === 'open' && gate.deadline_at && ['due ', time(gate.deadline_at)],
  );
  return [heading(hinted(gate.payload, shape, 'title').join(' ') || subjectOf(run, graph), about), page];
}

/** What led to a question that does not say so itself. @param {Run} run */
async function conversationsOf(run) {
  const fields = Object.entries((await get(`/v1/runs/${run.id}/state`)) ?? {}).filter(([, value]) => isConversation(value));
  return fields.map(([name, value]) => section(`${label(name)} so far`, show(value, shapeOf({}))));
}

/** @param {Gate} gate */
function whyNotMine({ groups }) {
  if (!may('reviewer')) return `Your role is ${me.role}. A reviewer or an admin decides.`;
  const isMine = may('admin') || groups.length === 0 || groups.some((group) => me.groups.includes(group));
  return isMine ? '' : `This is for ${groups.join(' or ')} to decide.`;
}

/** @param {Gate} gate */
function closingNotice(gate) {
  if (gate.status === 'open') {
    const { refusal } = gate;
    return refusal && [
      notice('bad', h('p', {}, 'The workflow refused the decision of ', h('b', {}, refusal.decided_by), ': ', refusal.reason)),
      show(refusal.decision, shapeOf(gate.decision_schema)),
    ];
  }
  const cause = gate.status === 'expired' ? 'The time for this decision has passed.' : 'The run was stopped, so there is nothing to decide.';
  const said = gate.status === 'decided' && gate.decided_at ? [h('b', {}, gate.decided_by), ' decided this ', time(gate.decided_at), '.'] : cause;
  return [
    notice('busy', h('p', {}, said, ' ', h('a', { href: `/runs/${gate.run_id}` }, 'See the run'))),
    gate.decision !== null && show(gate.decision, shapeOf(gate.decision_schema)),
  ];
}

/** Whether no item holds objects of its own. @param {Json} items */
function isFlat(items) {
  return [items].flat().every((item) => !Object.values(item ?? {}).flat().some(isRecord));
}

/**
 * Alerts come first, then changes, then what is long. Short facts and plain checks stand beside the decision.
 * @param {Gate} gate @param {Shape} shape @param {Pick<Decision, 'replaces' | 'instead'>} decision
 */
function arrange({ payload, name }, shape, { replaces, instead }) {
  if (!isRecord(payload)) return { top: [], main: instead ?? [section(label(name), show(payload, shape))], side: [] };
  /** @type {Record<'top' | 'main' | 'side', HTMLElement[]>} */
  const { top, main, side } = { top: [], main: [...(instead ?? [])], side: [] };
  /** @type {Record<string, unknown>} */
  const brief = {};
  const fields = shownFields(payload, shape);
  for (const field of fields) {
    const [hint, replacement] = [field.shape.hints.show, replaces.get(field.name)];
    const whole = () => section(titleOf(field.shape, field.name), show(field.value, field.shape));
    if (replacement) main.push(replacement);
    else if (replacement === null || hint === 'title') continue;
    else if (typeof field.value === 'string' && (hint ?? (field.name === 'message' && 'lead')) === 'lead') top.unshift(h('p', { class: 'lead' }, field.value));
    else if (hint === 'alert' && typeof field.value !== 'boolean') top.push(show(field.value, field.shape));
    else if (isBrief(field.value, field.shape)) brief[field.name] = field.value;
    else if (hint === 'checklist' && isFlat(field.value)) side.push(whole());
    else main.push(whole());
  }
  for (const [replaced, element] of replaces) if (element && !fields.some((field) => field.name === replaced)) main.push(element);
  if (Object.keys(brief).length > 0) (main.length > 0 ? side : main).unshift(section('Details', record(brief, shape, 0)));
  const rank = (/** @type {HTMLElement} */ part) => (part.querySelector('.diff') ? 0 : part.matches('[data-path]') ? 1 : 2);
  return { top, main: main.toSorted((one, other) => rank(one) - rank(other)), side };
}
