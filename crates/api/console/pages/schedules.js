// Runs that start by the calendar.

/** @import {Graph, Schedule} from '../types.js' */
import { Problem, call, get, may, newest, query, workflows } from '../api.js';
import { fill, h, region } from '../dom.js';
import { keepCurrent } from '../live.js';
import { fieldFor, form } from '../schema/form.js';
import { field } from '../schema/fields.js';
import { shapeOf } from '../schema/read.js';
import { action, badge, dialog, facts, graveAction, heading, labelled, select, time } from '../widgets.js';

/** @param {string} name */
const pathOf = (name) => `/v1/schedules/${encodeURIComponent(name)}`;

/** @param {Schedule} schedule @param {() => void} refresh */
function row({ name, cron, time_zone: zone, workflow, input, project, paused, from_config: isFromConfig, next_tick: next, last_tick: last }, refresh) {
  const runNow = async () => location.assign(`/runs/${(await call('POST', '/v1/runs', { workflow, input, project })).id}`);
  const about = h(
    'span',
    { class: 'about' },
    h('span', {}, h('b', {}, name), ' ', badge(paused ? 'paused' : 'active')),
    facts(workflow, [h('code', {}, cron), ` ${zone}`], !paused && next && ['next ', time(next)], last && ['last ', time(last)], isFromConfig && 'set in the config'),
  );
  const buttons = [
    h('a', { class: 'button', href: `/runs${query({ schedule: name })}` }, 'Its runs'),
    may('submitter') && action('Run now', runNow),
    may('admin') && action(paused ? 'Resume' : 'Pause', () => call('POST', `${pathOf(name)}/${paused ? 'resume' : 'pause'}`).then(refresh)),
    may('admin') && !isFromConfig && graveAction('Remove', `${name} starts no more runs. Those that it started stay.`, () => call('DELETE', pathOf(name)).then(refresh)),
  ];
  return h('div', { class: 'row' }, about, h('div', { class: 'buttons' }, buttons));
}

/** @param {Graph[]} graphs @param {() => void} refresh */
function askForSchedule(graphs, refresh) {
  /** @type {(path: string, title: string, description?: string, draft?: string) => ReturnType<typeof field>} */
  const text = (path, title, description, draft) => field({ shape: shapeOf({ type: 'string', description }), path, title, isRequired: true, draft });
  const [name, cron] = [text('name', 'Name'), text('cron', 'When', 'A cron line: `0 7 * * 1-5` is 07:00 on weekdays.')];
  const zone = text('time_zone', 'Time zone', undefined, Intl.DateTimeFormat().resolvedOptions().timeZone);
  const [workflow, slot] = [select(graphs.map((graph) => [graph.name, graph.name]), null, 'workflow'), h('div')];
  const askForInput = () => {
    const asked = fieldFor(graphs[workflow.selectedIndex].input_schema, 'input');
    fill(slot, asked.element);
    return asked;
  };
  let input = askForInput();
  workflow.addEventListener('change', () => (input = askForInput()));
  const send = async () => {
    /** @type {Schedule[]} */
    const known = (await get('/v1/schedules')).items;
    if (known.some((schedule) => schedule.name === name.value())) throw new Problem('a schedule has this name; choose another, or remove that one', 409, 'name');
    await call('PUT', pathOf(name.value()), { cron: cron.value(), time_zone: zone.value(), workflow: workflow.value, input: input.value() });
    asking.close();
    refresh();
  };
  const asking = dialog('New schedule', form([name.element, cron.element, zone.element, labelled('Workflow', workflow), slot], 'Create it', send));
}

export async function schedulesPage() {
  const graphs = newest(await workflows());
  const schedules = region((/** @type {Schedule[]} */ all) =>
    all.length > 0 ? h('div', { class: 'rows' }, all.map((schedule) => row(schedule, () => refresh()))) : h('div', { class: 'empty' }, 'There are no schedules.'),
  );
  /** @type {() => void} */
  const refresh = await keepCurrent(async () => schedules.update((await get('/v1/schedules')).items));
  const add = may('admin') && h('button', { type: 'button', class: 'primary', onclick: () => askForSchedule(graphs, refresh) }, 'New schedule');
  return [heading('Schedules', 'Runs that start by the calendar.', add), h('div', { class: 'panel flush' }, schedules.element)];
}
