// Reading JSON Schemas, and the hints in them.

/** @import {Graph, Json, Shape} from '../types.js' */
import { clipped, label } from '../format.js';
import { isConversation, textOf } from './messages.js';

/** A schema may refer to itself. */
const MOST_REFERENCES = 16;

/** @param {Json} schema @param {Json} [root] What its references point into. @returns {Shape} */
export function shapeOf(schema, root = schema) {
  let merged = isRecord(schema) ? schema : {};
  for (let turn = 0; turn < MOST_REFERENCES; turn++) {
    const { $ref, anyOf, oneOf, allOf, ...own } = merged;
    /** @type {Json[]} */
    const choices = (anyOf ?? oneOf ?? allOf ?? []).filter((/** @type {Json} */ choice) => choice.type !== 'null');
    if ($ref) merged = { ...pointedAt(root, $ref), ...own };
    else if (choices.length === 1) merged = { ...choices[0], ...own };
    else if (choices.length > 1 && choices.every((choice) => 'const' in choice || choice.enum)) {
      merged = { ...own, enum: choices.flatMap((choice) => choice.enum ?? [choice.const]) };
    } else break;
  }
  const types = [merged.type ?? []].flat();
  const type = types.length > 1 ? types.filter((name) => name !== 'null') : types;
  const options = (merged.enum ?? ('const' in merged ? [merged.const] : undefined))?.filter((/** @type {Json} */ option) => option !== null);
  return { ...merged, type: type.length === 1 ? type[0] : undefined, enum: options, hints: merged['x-tidegate'] ?? {}, root };
}

/** @param {Json} root @param {string} reference @returns {Json} */
function pointedAt(root, reference) {
  const steps = reference.split('/').slice(1).map((step) => decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~'));
  return steps.reduce((inner, step) => inner?.[step], root);
}

/** @param {Shape} shape @param {string} name */
export function fieldOf(shape, name) {
  return shapeOf(Object.hasOwn(shape.properties ?? {}, name) ? shape.properties?.[name] : shape.additionalProperties, shape.root);
}

/** @param {Shape} shape */
export function itemOf(shape) {
  return shapeOf(shape.items, shape.root);
}

/** @param {Shape} shape @param {string} name */
export function titleOf(shape, name) {
  return shape.title ?? label(name);
}

/** @param {Json} value @returns {boolean} */
export function isRecord(value) {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** @param {Json} value */
export function isBlank(value) {
  return value === null || value === undefined || value === '' || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** A state without what a framework keeps in it, under names like `__checkpoint__`. @param {Json} state */
export function withoutOwnFields(state) {
  return Object.fromEntries(Object.entries(state).filter(([name]) => !/^__.+__$/.test(name)));
}

/** The values of the fields that have a hint. @param {Json} value @param {Shape} shape @param {string} show @returns {Json[]} */
export function hinted(value, shape, show) {
  const names = Object.keys(shape.properties ?? {}).filter((name) => fieldOf(shape, name).hints.show === show);
  return names.map((name) => value?.[name]).filter((field) => !isBlank(field));
}

/** The field that an item of a list goes by. @param {Json} item @param {Shape} list */
export function labelField(item, list) {
  return [list.hints.label, 'title', 'heading', 'name', 'label'].find((name) => name && typeof item?.[name] === 'string');
}

/**
 * `value`, with names in place of the ids by which it refers to the items of a payload's lists.
 * @param {Json} value @param {Json} payload @param {Shape} shape The payload's.
 * @param {Shape} [own] The value's, if its fields may `choose` from those lists.
 */
export function withNames(value, payload, shape, own) {
  /** A field refers to the list that it chooses from or is called after. @type {(field: string, id: Json) => Json} */
  const rename = (field, id) => {
    const list = [own && fieldOf(own, field).hints.choose, field, `${field}s`].find((name) => name && Array.isArray(payload?.[name]));
    const item = list && typeof id === 'string' && payload[list].find((/** @type {Json} */ each) => each?.id === id);
    return (item && item[labelField(item, fieldOf(shape, list)) ?? '']) || id;
  };
  return JSON.parse(JSON.stringify(value ?? null), (field, inner) => (Array.isArray(inner) ? inner.map((id) => rename(field, id)) : rename(field, inner)));
}

/** What a run is about, in a few words. @param {{workflow: string, input: Json, title?: string | null}} run @param {Graph} [graph] */
export function subjectOf({ workflow, input, title }, graph) {
  const titles = title ?? hinted(input, shapeOf(graph?.input_schema), 'title').join(' ');
  const values = (isRecord(input) ? Object.values(input) : [input]).map((value) => (isConversation(value) ? textOf(value.at(-1)).slice(0, 200) : value));
  const texts = values.flat().filter((value) => typeof value === 'string');
  return clipped(titles || texts.find((text) => text.trim() && text.length < 300) || label(workflow), 140);
}

/** @param {Graph | undefined} graph @param {string} node */
export function payloadShape(graph, node) {
  return shapeOf(graph?.nodes.find(({ name }) => name === node)?.payload_schema);
}
