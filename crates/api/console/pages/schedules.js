// Runs that start by the calendar.

/** @import {Graph, Schedule} from '../types.js' */
import { Problem, call, get, may, newest, query, workflows } from '../api.js';
import { cronInWords } from '../cron.js';
import { fill, h, sync } from '../dom.js';
import { moment } from '../format.js';
import { keepCurrent } from '../live.js';
import { startOnce } from '../once.js';
import { fieldFor, form } from '../schema/form.js';
import { field } from '../schema/fields.js';
import { shapeOf } from '../schema/read.js';
import { show } from '../schema/show.js';
import { action, badge, dialog, facts, folded, graveAction, heading, labelled, select, time } from '../widgets.js';

const WHEN = {
  required: ['name', 'cron', 'time_zone'],
  properties: { name: { type: 'string' }, cron: { type: 'string', title: 'When', description: 'A cron line: `0 7 * * 1-5` is 07:00 on weekdays.' }, time_zone: { type: 'string' } },
};
const RULES = {
  properties: {
    project: { type: 'string' },
    missed: { enum: ['latest', 'all', 'skip'], default: 'latest', title: 'Times that were missed', description: 'Which get a run once a worker is back.' },
    overlap: { enum: ['allow', 'skip', 'wait'], default: 'allow', title: 'While the last run goes on' },
  },
};

/** @param {string} name */
const pathOf = (name) => `/v1/schedules/${encodeURIComponent(name)}`;

/** @param {Schedule} schedule @returns {[badge: HTMLElement, why?: string]} */
function health({ paused, has_worker: hasWorker, recent, workflow, next_tick: next }) {
  const ended = recent.filter((status) => status === 'failed' || status === 'succeeded');
  const failures = [...ended, ''].findIndex((status) => status !== 'failed');
  if (paused) return [badge('paused')];
  if (!hasWorker) return [badge('no_worker'), `No worker holds ${workflow}, so nothing starts.`];
  if (failures > 0) return [badge('failing'), failures > 1 ? `Its last ${failures} runs failed.` : 'Its last run failed.'];
  return next ? [badge('active')] : [badge('ended'), 'Its times have all passed.'];
}

/** @param {Schedule} schedule @param {Graph[]} graphs @param {() => void} refresh */
function row(schedule, graphs, refresh) {
  const { name, cron, time_zone: zone, workflow, input, project, missed, overlap, paused, from_config: isFromConfig, next_tick: next, last_tick: last } = schedule;
  const [standing, why] = health(schedule);
  const particulars = () => [show(input, shapeOf(graphs.find((graph) => graph.name === workflow)?.input_schema)), h('hr'), show({ project, missed, overlap }, shapeOf(RULES))];
  const about = h(
    'div',
    { class: 'about' },
    h('span', {}, h('b', {}, name), ' ', standing, why && ` ${why}`),
    facts(workflow, cronInWords(cron), h('code', {}, cron), zone, isFromConfig && 'set in the config'),
    facts(!paused && next && [`next ${moment(next, zone)} in ${zone}, `, time(next)], last && ['last ', time(last)]),
    folded('What it starts', particulars),
  );
  const isOwn = may('admin') && !isFromConfig;
  const buttons = [
    h('a', { class: 'button', href: `/runs${query({ schedule: name })}` }, 'Its runs'),
    may('submitter') && action('Run now', () => startOnce(`schedule ${name}`, `${pathOf(name)}/run`)),
    isOwn && h('button', { type: 'button', onclick: () => askForSchedule(graphs, refresh, schedule) }, 'Edit'),
    may('admin') && action(paused ? 'Resume' : 'Pause', () => call('POST', `${pathOf(name)}/${paused ? 'resume' : 'pause'}`).then(refresh)),
    isOwn && graveAction('Remove', `${name} starts no more runs. Those that it started stay.`, () => call('DELETE', pathOf(name)).then(refresh)),
  ];
  return h('div', { class: 'row tall' }, about, h('div', { class: 'buttons' }, buttons));
}

/** @param {Graph[]} graphs @param {() => void} refresh @param {Schedule} [old] */
function askForSchedule(graphs, refresh, old) {
  const draft = old ?? { time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  const [when, rules] = [WHEN, RULES].map((schema) => field({ shape: shapeOf(schema), path: '', title: '', isRequired: true, draft }));
  when.element.querySelector('input')?.toggleAttribute('readonly', Boolean(old));
  const names = new Set([...graphs.map((graph) => graph.name), ...(old ? [old.workflow] : [])]);
  const [workflow, slot] = [select(Array.from(names, (name) => [name, name]), old?.workflow, 'workflow'), h('div')];
  /** Each workflow keeps what was typed for it. */
  const inputs = new Map(Array.from(names, (name) => [name, fieldFor(graphs.find((graph) => graph.name === name)?.input_schema, 'input', name === old?.workflow ? old.input : undefined)]));
  const input = () => /** @type {ReturnType<typeof fieldFor>} */ (inputs.get(workflow.value));
  const untouched = JSON.stringify([workflow.value, input().draft()]);
  fill(slot, input().element);
  workflow.addEventListener('change', () => fill(slot, input().element));
  const send = async () => {
    const { name, ...times } = when.value();
    /** @type {Schedule[]} */
    const known = old ? [] : (await get('/v1/schedules')).items;
    if (known.some((schedule) => schedule.name === name)) throw new Problem('a schedule has this name; choose another, or edit that one', 409, 'name');
    // A form cannot hold every input, so one that was not touched stays as it is.
    const isKept = old && JSON.stringify([workflow.value, input().draft()]) === untouched;
    await call('PUT', pathOf(name), { ...times, ...rules.value(), priority: old?.priority, workflow: workflow.value, input: isKept ? old.input : input().value() });
    asking.close();
    refresh();
  };
  const asking = dialog(old ? `Edit ${old.name}` : 'New schedule', form([when.element, labelled('Workflow', workflow), slot, h('hr'), rules.element], old ? 'Save' : 'Create it', send));
}

export async function schedulesPage() {
  const [graphs, rows, nothing] = [newest(await workflows()), h('div', { class: 'rows' }), h('div', { class: 'empty' }, 'There are no schedules.')];
  /** @type {() => void} */
  const refresh = await keepCurrent(async () => {
    /** @type {Schedule[]} */
    const all = (await get('/v1/schedules')).items;
    sync(rows, all, ({ name }) => name, (schedule) => row(schedule, graphs, () => refresh()));
    nothing.hidden = all.length > 0;
  });
  const add = may('admin') && h('button', { type: 'button', class: 'primary', onclick: () => askForSchedule(graphs, refresh) }, 'New schedule');
  return [heading('Schedules', 'Runs that start by the calendar.', add), h('div', { class: 'panel flush' }, rows, nothing)];
}
