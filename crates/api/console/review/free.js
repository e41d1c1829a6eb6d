// A decision of which no schema says anything: text, or any JSON.

/** @import {Field} from '../schema/fields.js' */
/** @import {Json, Shape} from '../types.js' */
import { h } from '../dom.js';
import { field } from '../schema/fields.js';
import { shapeOf } from '../schema/read.js';
import { withCode } from '../widgets.js';

/** @param {Shape} shape @param {Json} draft @returns {Field} */
export function textOrJson({ description }, draft) {
  const radios = ['Text', 'JSON'].map((kind) => h('input', { type: 'radio', name: 'kind', value: kind, checked: (kind === 'JSON') === Boolean(draft?.isJson) }));
  /** @type {(schema: Json, typed: Json) => Field} */
  const ask = (schema, typed) => field({ shape: shapeOf(schema), path: 'decision', title: 'Answer', isRequired: true, draft: typed });
  const [text, json] = [ask({ type: 'string', contentMediaType: 'text/plain' }, draft?.text), ask({ description: 'Such as true, 3 or {"approved": true}.' }, draft?.json)];
  const isJson = () => radios[1].checked;
  const follow = () => ([text.element.hidden, json.element.hidden] = [isJson(), !isJson()]);
  follow();
  const kinds = h('fieldset', { class: 'field', onchange: follow }, h('legend', { class: 'unseen' }, 'Kind of answer'), h('div', { class: 'segments' }, radios.map((radio) => h('label', {}, radio, radio.value))));
  return {
    element: h('div', { class: 'stack' }, description && h('p', { class: 'help' }, withCode(description)), kinds, text.element, json.element),
    draft: () => ({ isJson: isJson(), text: text.draft(), json: json.draft() }),
    value: () => (isJson() ? json : text).value(),
  };
}

/** At a breakpoint, where no update is an answer too. @param {Shape} shape @param {Json} draft @returns {Field} */
export function updateOrNone(shape, draft) {
  const asked = field({ shape, path: 'decision', title: 'Update', isRequired: false, draft });
  return { ...asked, value: () => asked.value() ?? {} };
}
