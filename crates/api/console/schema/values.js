// Controls for a value that is already there, chosen by its kind. What is not touched stays exactly as it was.

/** @import {Field} from './fields.js' */
/** @import {Json, Shape} from '../types.js' */
import { field } from './fields.js';
import { shapeOf } from './read.js';

/** @param {Json} value */
const isLine = (value) => typeof value === 'string' && /^\S(.*\S)?$/.test(value);

/** @param {{original: Json, path: string, title: string, draft?: Json, shape?: Shape}} question Its shape counts where the value says too little. @returns {Field} */
export function valueField({ original, path, title, draft, shape }) {
  const [isText, isNull] = [typeof original === 'string', original === null];
  const kind =
    Array.isArray(original) && original.length > 0 && original.every(isLine)
      ? { type: 'array', items: { type: 'string' } }
      : { type: typeof original === 'object' ? undefined : typeof original, contentMediaType: isText && /\n|.{80}/.test(original) ? 'text/plain' : undefined };
  const own = shape && (isNull || shape.enum) && !shape.properties ? { ...shape, default: undefined } : shapeOf(kind);
  const ask = (/** @type {Json} */ typed) => field({ shape: own, path, title, isRequired: !isNull, draft: typed ?? original });
  const [untouched, asked] = [JSON.stringify(ask(undefined).draft()), ask(draft)];
  return { ...asked, value: () => (JSON.stringify(asked.draft()) === untouched ? original : isText ? asked.draft() : asked.value()) };
}
