// Starting a run from a form that is made from the workflow's input schema.

/** @import {Graph} from '../types.js' */
import { call, get, may, me, newest, workflows } from '../api.js';
import { h } from '../dom.js';
import { draftOf } from '../drafts.js';
import { fieldFor, form } from '../schema/form.js';
import { field } from '../schema/fields.js';
import { shapeOf } from '../schema/read.js';
import { heading, notice } from '../widgets.js';

/** @param {Graph} graph */
function offer({ name, input_schema: schema }) {
  const about = h('span', { class: 'about' }, h('b', {}, name), h('span', { class: 'quiet' }, shapeOf(schema).description));
  return h('a', { class: 'row', href: `/start?workflow=${name}` }, about);
}

/** @param {string} path @param {string} title @param {object} schema @param {string} [draft] */
function optional(path, title, schema, draft) {
  return field({ shape: shapeOf(schema), path, title, isRequired: false, draft });
}

export async function startPage() {
  if (!may('submitter')) return [heading('Start a run'), notice('busy', `Your role is ${me.role}. A submitter or an admin starts runs.`)];
  const [graphs, asked] = [newest(await workflows()), new URLSearchParams(location.search)];
  const graph = graphs.find(({ name }) => name === asked.get('workflow'));
  if (!graph) return [heading('Start a run', 'Choose a workflow.'), h('div', { class: 'panel flush rows' }, graphs.map(offer))];

  const like = asked.get('like');
  const draft = draftOf(`start ${graph.name} ${like}`);
  const before = draft.read() ?? (like ? await get(`/v1/runs/${encodeURIComponent(like)}`) : {});
  const input = fieldFor(graph.input_schema, 'input', before.input);
  const project = optional('project', 'Project', { type: 'string', description: 'A name to filter runs and usage by.' }, before.project);
  const budget = optional('budget', 'Budget in US dollars', { type: 'number', description: 'The run asks before it spends more.' }, before.usd);
  const thread = optional('thread', 'Thread', { type: 'string', description: 'Runs of one thread go one at a time, and remember.' }, before.thread);
  const context = optional('context', 'Context', { description: 'Settings for this run, such as {"user_id": "42"}.' }, before.context);
  // With one key for the page, a second press after a lost answer starts no second run.
  const key = `console-${crypto.getRandomValues(new Uint32Array(4)).join('-')}`;
  const send = async () => {
    const usd = budget.value();
    const submission = { workflow: graph.name, input: input.value(), thread: thread.value(), context: context.value(), project: project.value(), budget: usd === undefined ? null : { usd } };
    const run = await call('POST', '/v1/runs', { ...submission, idempotency_key: key });
    draft.forget();
    location.assign(`/runs/${run.id}`);
  };
  [thread.element.hidden, context.element.hidden] = [!graph.dynamic && !graph.remembers, !graph.dynamic];
  const asking = form([input.element, h('hr'), thread.element, context.element, h('div', { class: 'pair' }, project.element, budget.element)], 'Start the run', send);
  asking.addEventListener('input', () => draft.write({ input: input.draft(), thread: thread.draft(), context: context.draft(), project: project.draft(), usd: budget.draft() }));
  return [heading(`Start ${graph.name}`, shapeOf(graph.input_schema).description), h('div', { class: 'panel medium' }, asking)];
}
