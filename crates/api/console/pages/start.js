// Starting a run from a form that is made from the workflow's input schema.

/** @import {Graph, Json} from '../types.js' */
import { asked } from '../address.js';
import { get, may, me, newest, workflows } from '../api.js';
import { fill, h } from '../dom.js';
import { keepDraft } from '../drafts.js';
import { startOnce } from '../once.js';
import { fieldFor, form } from '../schema/form.js';
import { field } from '../schema/fields.js';
import { isBlank, shapeOf } from '../schema/read.js';
import { heading, notice, withCode } from '../widgets.js';
import { budgetFields } from './budget.js';

/** @param {Graph} graph */
function offer({ name, input_schema: schema }) {
  const about = h('span', { class: 'about' }, h('b', {}, name), h('span', { class: 'quiet' }, withCode(shapeOf(schema).description ?? '')));
  return h('a', { class: 'row', href: `/start?workflow=${name}` }, about);
}

/** @param {string} path @param {string} title @param {object} schema @param {string} [draft] */
function optional(path, title, schema, draft) {
  return field({ shape: shapeOf(schema), path, title, isRequired: false, draft });
}

export async function startPage() {
  if (!may('submitter')) return [heading('Start a run'), notice('busy', `Your role is ${me.role}. A submitter or an admin starts runs.`)];
  const [graphs, { workflow, like, field: takesRun, run }] = [newest(await workflows()), asked()];
  const graph = graphs.find(({ name }) => name === workflow);
  if (!graph) return [heading('Start a run', 'Choose a workflow.'), h('div', { class: 'panel flush rows' }, graphs.map(offer))];

  const [name, panel] = [`start ${graph.name} ${like ?? run}`, h('div', { class: 'panel medium' })];
  const model = like ? await get(`/v1/runs/${encodeURIComponent(like)}`) : { input: takesRun && { [takesRun]: run } };
  /** @param {Json} typed */
  const draw = (typed) => {
    const before = typed ?? model;
    const input = fieldFor(graph.input_schema, 'input', before.input);
    const project = optional('project', 'Project', { type: 'string', description: 'A name to filter runs and usage by.' }, before.project);
    const thread = optional('thread', 'Thread', { type: 'string', description: 'Runs of one thread go one at a time, and remember.' }, before.thread);
    const context = optional('context', 'Context', { description: 'Settings for this run, such as {"user_id": "42"}.' }, before.context);
    const budget = budgetFields('budget', before.budget, 'The run asks before it spends more.');
    const send = () => {
      const submission = { workflow, input: input.value(), thread: thread.value(), context: context.value(), project: project.value(), priority: model.priority };
      return startOnce(name, '/v1/runs', { ...submission, budget: isBlank(budget.value()) ? null : budget.value() }, draft.forget);
    };
    [thread.element.hidden, context.element.hidden] = [!graph.dynamic && !graph.remembers && !before.thread, !graph.dynamic];
    fill(panel, form([input.element, h('hr'), thread.element, context.element, project.element, budget.element], 'Start the run', send));
    return () => ({ input: input.draft(), thread: thread.draft(), context: context.draft(), project: project.draft(), budget: budget.draft() });
  };
  const draft = keepDraft(name, `Start ${graph.name}`, panel, draw);
  return [heading(`Start ${graph.name}`, withCode(shapeOf(graph.input_schema).description ?? '')), panel];
}
