// Where each part of a payload stands on the page of its review.

/** @import {Gate, Json, Shape} from '../types.js' */
/** @import {Decision} from './decision.js' */
import { h } from '../dom.js';
import { label } from '../format.js';
import { isRecord, titleOf, withNames } from '../schema/read.js';
import { isBrief, record, show, shownFields } from '../schema/show.js';
import { section, withCode } from '../widgets.js';
import { webPage } from './context.js';

/** Whether no item holds objects of its own. @param {Json} items */
function isFlat(items) {
  return [items].flat().every((item) => !Object.values(item ?? {}).flat().some(isRecord));
}

/**
 * Alerts come first, then changes, then what is long. Short facts and plain checks stand beside the decision.
 * @param {Gate} gate @param {Shape} shape @param {Pick<Decision, 'replaces' | 'instead'>} decision
 */
export function arrange(gate, shape, { replaces, instead }) {
  const payload = withNames(gate.payload, gate.payload, shape);
  if (!isRecord(payload)) return { top: [], main: instead ?? [section(label(gate.name), show(payload, shape))], side: [] };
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
    else if (typeof field.value === 'string' && (hint ?? (field.name === 'message' && 'lead')) === 'lead') top.unshift(h('p', { class: 'lead' }, withCode(field.value)));
    else if (field.shape.contentMediaType === 'text/html') main.push(webPage(titleOf(field.shape, field.name), { run: gate.run_id, gate: gate.id }, ['payload', field.name]));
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
