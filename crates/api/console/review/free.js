// A decision of which no schema says anything: text, or any JSON.

/** @import {Field} from '../schema/fields.js' */
/** @import {Json, Shape} from '../types.js' */
import { h } from '../dom.js';
import { field } from '../schema/fields.js';
import { shapeOf } from '../schema/read.js';
import { segments, withCode } from '../widgets.js';

/** @param {Shape} shape @param {Json} draft @returns {Field} */
export function textOrJson({ description }, draft) {
  const kinds = segments('Kind of answer', 'kind', ['Text', 'JSON'], draft?.isJson ? 'JSON' : 'Text');
  /** @type {(schema: Json, typed: Json) => Field} */
  const ask = (schema, typed) => field({ shape: shapeOf(schema), path: 'decision', title: 'Answer', isRequired: true, draft: typed });
  const [text, json] = [ask({ type: 'string', contentMediaType: 'text/plain' }, draft?.text), ask({ description: 'Such as true, 3 or {"approved": true}.' }, draft?.json)];
  const isJson = () => kinds.chosen() === 'JSON';
  const follow = () => ([text.element.hidden, json.element.hidden] = [isJson(), !isJson()]);
  follow();
  kinds.element.addEventListener('change', follow);
  return {
    element: h('div', { class: 'stack' }, description && h('p', { class: 'help' }, withCode(description)), kinds.element, text.element, json.element),
    draft: () => ({ isJson: isJson(), text: text.draft(), json: json.draft() }),
    value: () => (isJson() ? json : text).value(),
  };
}

/** At a breakpoint, where no update is an answer too. @param {Shape} shape @param {Json} draft @returns {Field} */
export function updateOrNone(shape, draft) {
  const asked = field({ shape, path: 'decision', title: 'Update', isRequired: false, draft });
  return { ...asked, value: () => asked.value() ?? {} };
}
