// Sending a form, and putting a refusal beside the field that it names.

/** @import {Child, Json} from '../types.js' */
import { Problem } from '../api.js';
import { fill, h, newId } from '../dom.js';
import { sentence } from '../format.js';
import { faultNotice, withCode } from '../widgets.js';
import { field } from './fields.js';
import { shapeOf } from './read.js';

/** The field for a whole schema. @param {Json} schema @param {string} path @param {Json} [draft] */
export function fieldFor(schema, path, draft) {
  const shape = shapeOf(schema);
  return field({ shape, path, title: shape.properties ? '' : sentence(path).slice(0, -1), isRequired: true, draft });
}

/**
 * Enter in a field sends it only from a line of text, and never if `scope` is given: a decision is taken by its button.
 * @param {Child} content
 * @param {Child} submit The button's text.
 * @param {() => Promise<unknown>} send
 * @param {ParentNode} [scope] Where its fields are, if some are outside it.
 */
export function form(content, submit, send, scope) {
  const [button, general] = [h('button', { class: 'primary' }, submit), h('div', { role: 'alert' })];
  const element = h('form', { class: 'stack', novalidate: true }, content, general, button);
  element.addEventListener('keydown', (event) => {
    if (event.key === 'Enter' && /** @type {Element} */ (event.target).matches(scope ? 'input, select' : '[type=checkbox], [type=radio], select')) event.preventDefault();
  });
  element.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (button.ariaDisabled) return;
    button.ariaDisabled = 'true';
    fill(general);
    clearFaults(scope ?? element);
    try {
      await send();
    } catch (error) {
      if (!(error instanceof Problem && placeFault(scope ?? element, error))) fill(general, faultNotice(error));
    }
    button.ariaDisabled = null;
  });
  return element;
}

/** @param {ParentNode} scope */
function clearFaults(scope) {
  for (const fault of scope.querySelectorAll('.fault')) fault.remove();
  for (const control of scope.querySelectorAll('[aria-invalid]')) {
    control.removeAttribute('aria-invalid');
    control.removeAttribute('aria-errormessage');
  }
}

/** @param {ParentNode} scope @param {Problem} problem @returns {boolean} Whether it names a field that is in view. */
function placeFault(scope, { field: path = '', message }) {
  const holds = (/** @type {string} */ own) => path === own || path.startsWith(`${own}.`) || path.startsWith(`${own}[`);
  const frames = /** @type {HTMLElement[]} */ (Array.from(scope.querySelectorAll('[data-path]')));
  const frame = frames.findLast((candidate) => holds(candidate.dataset.path ?? '') && candidate.checkVisibility());
  if (!frame) return false;
  const cause = message.replace(`${path}: `, '').replace(/^(is|holds|must) /, 'this $1 ');
  const place = path.slice(frame.dataset.path?.length).match(/^\[(\d+)\]/);
  const fault = h('p', { class: 'fault', id: newId(), role: 'alert' }, place && `Item ${Number(place[1]) + 1}: `, withCode(sentence(cause)));
  frame.append(fault);
  frame.addEventListener('input', () => clearFaults(frame), { once: true });
  const control = /** @type {HTMLElement | null} */ (frame.querySelector('input, textarea, select'));
  control?.setAttribute('aria-invalid', 'true');
  control?.setAttribute('aria-errormessage', fault.id);
  control?.focus();
  fault.scrollIntoView({ block: 'nearest' });
  return true;
}
