// Tool calls that wait for approval, in the three forms in which LangChain asks for it.

/** @import {Field} from '../schema/fields.js' */
/** @import {Gate, Json} from '../types.js' */
/** @import {Decision} from './decision.js' */
import { h } from '../dom.js';
import { label } from '../format.js';
import { field, gathered } from '../schema/fields.js';
import { markdown } from '../schema/markdown.js';
import { isBlank, isRecord, shapeOf } from '../schema/read.js';
import { show } from '../schema/show.js';
import { valueField } from '../schema/values.js';
import { segments } from '../widgets.js';

/** @typedef {'approve' | 'edit' | 'reject' | 'respond'} Choice */
/** @typedef {{choice: Choice, args?: Json, message?: string}} Answer */

/**
 * @typedef {object} Request
 * @property {string} name
 * @property {Json} args
 * @property {Json} description
 * @property {Choice[]} allowed
 * @property {string} path Of its answer, as the API names it in a refusal.
 * @property {boolean} isOlder Its description is Markdown, and a rejection takes no reason.
 */

/** @typedef {{requests: Request[], fields: string[], answer: (answers: Json[]) => Json}} Asking */

/** @type {Record<Choice, [flag: string, type: string]>} */
const OLDER = { approve: ['allow_accept', 'accept'], edit: ['allow_edit', 'edit'], reject: ['allow_ignore', 'ignore'], respond: ['allow_respond', 'response'] };
const CHOICES = /** @type {Choice[]} */ (Object.keys(OLDER));

/** @param {Pick<Gate, 'payload' | 'decision_schema'>} gate @returns {Asking | undefined} */
function read({ payload, decision_schema: schema }) {
  /** @type {(request: Json, allowed: Json, path: string) => Request} */
  const request = ({ name, args, description }, allowed, path) => ({ name, args, description, path, allowed: CHOICES.filter((choice) => [allowed].flat().includes(choice)), isOlder: false });
  if (Array.isArray(payload?.action_requests) && Array.isArray(payload.review_configs)) {
    const allowed = (/** @type {Json} */ { name }) => payload.review_configs.find((/** @type {Json} */ config) => config?.action_name === name)?.allowed_decisions;
    const requests = payload.action_requests.map((/** @type {Json} */ each, /** @type {number} */ place) => request(each ?? {}, allowed(each ?? {}), `decision.decisions[${place}]`));
    return { requests, fields: ['action_requests', 'review_configs'], answer: (decisions) => ({ decisions }) };
  }
  if (payload?.type === 'tool_approval') {
    const allowed = (schema?.oneOf ?? [schema]).map((/** @type {Json} */ option) => shapeOf(option, schema).properties?.type?.const);
    return { requests: [request(payload, allowed, 'decision')], fields: ['type', 'tool_call_id', 'name', 'args', 'description'], answer: ([only]) => only };
  }
  const items = [payload].flat();
  if (!items.every((item) => isRecord(item?.action_request) && isRecord(item.config))) return undefined;
  const requests = items.map(({ action_request: { action, args }, config, description }, place) => {
    const allowed = CHOICES.filter((choice) => config[OLDER[choice][0]]);
    return { ...request({ name: action, args, description }, allowed, `decision[${place}]`), isOlder: true };
  });
  return { requests, fields: ['action_request', 'config', 'description'], answer: (answers) => answers };
}

/** @param {Pick<Gate, 'payload' | 'decision_schema'>} gate */
export function askingOf(gate) {
  const asking = read(gate);
  const isWhole = asking?.requests.length && asking.requests.every(({ name, allowed }) => typeof name === 'string' && allowed.length > 0);
  return isWhole ? asking : undefined;
}

/** @param {Request} request @param {Answer} answer */
function written({ name, isOlder }, { choice, args, message }) {
  if (isOlder) return { type: OLDER[choice][1], args: choice === 'respond' ? message : choice === 'reject' ? null : { action: name, args } };
  return { type: choice, edited_action: choice === 'edit' ? { name, args } : undefined, message };
}

/** @param {Asking} asking @param {Json} draft @returns {Decision} */
export function approvalFor({ requests, fields, answer }, draft) {
  const cards = requests.map((request, place) => card(request, draft?.[place]));
  const [verb, summary] = [h('span'), h('ul', { class: 'points' })];
  const update = () => {
    const chosen = cards.map((each) => each.update());
    summary.replaceChildren(...requests.map(({ name }, place) => h('li', {}, label(chosen[place]), ' ', h('code', {}, name))));
    verb.textContent = cards.length > 1 ? 'Send the decisions' : chosen[0] === 'edit' ? 'Approve with my edits' : label(chosen[0]);
  };
  const whole = { element: summary, draft: () => cards.map((each) => each.draft()), value: () => answer(cards.map((each) => each.value())) };
  const unsent = () => cards.flatMap((each) => each.unsent());
  return { whole, verb, update, unsent, replaces: new Map(fields.map((name) => [name, null])), instead: cards.map(({ element }) => element) };
}

/** @param {Request} request @param {Json} draft */
function card(request, draft) {
  const { name, args, description, allowed, path, isOlder } = request;
  const choices = segments(`Decision on ${name}`, path, allowed, draft?.choice);
  const choice = () => /** @type {Choice} */ (choices.chosen());
  /** @type {(key: string, title: string, isRequired: boolean) => Field} */
  const note = (key, title, isRequired) => field({ shape: shapeOf({ type: 'string', contentMediaType: 'text/plain' }), path: `${path}.${key}`, title, isRequired, draft: draft?.[key] });
  const [reason, response] = [note('reason', 'Reason, for the model', false), note('message', 'Answer in place of the tool', true)];
  const edited = argumentFields(isRecord(args) ? args : {}, `${path}.${isOlder ? 'args' : 'edited_action'}.args`, draft?.args);
  const asProposed = JSON.stringify(argumentFields(isRecord(args) ? args : {}, '', undefined).draft());
  const proposed = h('div', {}, !isBlank(args) && show(args, shapeOf({})));
  const element = h(
    'section',
    { class: 'panel stack approval', 'data-path': path },
    h('h2', {}, h('code', {}, name)),
    typeof description === 'string' && (isOlder ? markdown(description) : h('p', { class: 'lines quiet' }, description.replace(/\n\nTool: .*\nArgs: .*$/, ''))),
    proposed,
    edited.element,
    choices.element,
    reason.element,
    response.element,
  );
  return {
    element,
    update() {
      [proposed.hidden, edited.element.hidden] = [choice() === 'edit', choice() !== 'edit'];
      [reason.element.hidden, response.element.hidden] = [choice() !== 'reject' || isOlder, choice() !== 'respond'];
      return choice();
    },
    unsent: () =>
      [
        choice() !== 'edit' && JSON.stringify(edited.draft()) !== asProposed && `Your edits to ${name} are sent only with Edit.`,
        choice() !== 'reject' && reason.draft().trim() && `Your reason against ${name} is sent only with Reject.`,
        choice() !== 'respond' && response.draft().trim() && `Your answer in place of ${name} is sent only with Respond.`,
      ].filter(Boolean),
    draft: () => ({ choice: choice(), args: edited.draft(), reason: reason.draft(), message: response.draft() }),
    value() {
      const message = [reason, response].find((each) => !each.element.hidden)?.value();
      return written(request, { choice: choice(), args: choice() === 'edit' ? edited.value() : args, message });
    },
  };
}

/** @param {Json} args @param {string} path @param {Json} draft @returns {Field} */
function argumentFields(args, path, draft) {
  /** @type {[string, Field][]} */
  const fields = Object.entries(args).map(([name, original]) => [name, valueField({ original, path: `${path}.${name.replaceAll('.', ' ')}`, title: label(name), draft: draft?.own?.[name] })]);
  const more = field({ shape: shapeOf({ description: 'Such as {"limit": 5}.' }), path: `${path}.more`, title: 'More arguments', isRequired: false, draft: draft?.more });
  return {
    element: h('div', { class: 'stack' }, fields.map(([, each]) => each.element), more.element),
    draft: () => ({ own: gathered(fields, 'draft'), more: more.draft() }),
    value: () => ({ ...gathered(fields, 'value'), ...more.value() }),
  };
}
