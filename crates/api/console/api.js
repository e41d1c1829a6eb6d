// Calling the API as whoever is signed in.

/** @import {Graph, Json, Me, Role} from './types.js' */
import { here, prefixed } from './address.js';

export class Problem extends Error {
  /** The run that it is about. */
  run = '';

  /** @param {string} detail @param {number} status 0 if no answer came. @param {string} [field] */
  constructor(detail, status, field) {
    super(detail);
    this.status = status;
    this.field = field;
  }
}

/** Whether the server, or a proxy before it, gave no answer of its own. @param {unknown} fault */
export function isOutage(fault) {
  return fault instanceof Problem && (fault.status === 0 || fault.status > 501);
}

/** @type {Me} */
export let me;

/** A connection to a server that is gone can hang without an error. */
const READ_PATIENCE_MS = 20_000;

/**
 * @param {string} method
 * @param {string} path
 * @param {Json} [body] A file is sent as it is.
 * @param {Record<string, string>} [headers]
 * @returns {Promise<Response>}
 */
export async function request(method, path, body, headers) {
  const isFile = body instanceof Blob;
  const response = await fetch(prefixed(path), {
    method,
    headers: { 'content-type': isFile ? 'application/octet-stream' : 'application/json', 'x-csrf-token': me?.csrf_token ?? '', ...headers },
    body: isFile ? body : JSON.stringify(body),
    cache: 'no-store',
    // So that it may be sent while the page is being left.
    keepalive: method === 'DELETE',
    signal: method === 'GET' ? AbortSignal.timeout(READ_PATIENCE_MS) : null,
  }).catch(() => {
    throw new Problem('the server cannot be reached; try again shortly', 0);
  });
  if (response.ok) return response;
  if (response.status === 401 && here() !== '/sign-in') location.replace(prefixed(`/sign-in${query({ next: here() + location.search })}`));
  const problem = await response.json().catch(() => ({ detail: `the server answered ${response.status}; try again shortly` }));
  throw new Problem(problem.detail, response.status, problem.field);
}

/** @param {string} method @param {string} path @param {Json} [body] @returns {Promise<Json>} */
export async function call(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

/** @typedef {Record<string, string | number | null | undefined>} Query */

/** @param {Query} fields Empty ones are left out. */
export function query(fields) {
  const given = Object.entries(fields).filter(([, value]) => value || value === 0);
  return given.length > 0 ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : '';
}

/** @param {string} path @param {Query} [fields] */
export function get(path, fields = {}) {
  return call('GET', path + query(fields));
}

/**
 * The first `wanted` items of a list, over as many pages as that takes.
 * @param {string} path @param {Query} fields @param {number} wanted
 * @returns {Promise<{items: Json[], hasMore: boolean}>}
 */
export async function list(path, fields, wanted) {
  /** @type {Json[]} */
  const items = [];
  let cursor = null;
  do {
    const page = await get(path, { ...fields, cursor, limit: Math.min(1000, wanted - items.length) });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor && items.length < wanted);
  return { items, hasMore: Boolean(cursor) };
}

export async function learnWhoIsSignedIn() {
  me = await get('/console/me');
}

/** Only decides what to offer. The server decides what is allowed. @param {Role} role */
export function may(role) {
  return me.role === role || me.role === 'admin' || (me.role === 'editor' && role !== 'admin');
}

/** @param {{name: string, key: string | null}} person */
export function isMe({ name, key }) {
  return key ? key === me.id : name === me.name;
}

/** The workflows that the server holds, the newest version of each first. @returns {Promise<Graph[]>} */
export async function workflows() {
  /** @type {Graph[]} */
  const graphs = (await get('/v1/workflows')).items;
  return graphs.toSorted((one, other) => one.name.localeCompare(other.name) || other.version - one.version);
}

/** For a version that is gone, the next one. @param {Graph[]} graphs @param {{workflow: string, version: number}} of */
export function graphOf(graphs, { workflow, version }) {
  return graphs.findLast((graph) => graph.name === workflow && graph.version >= version);
}

/** @param {Graph[]} graphs */
export function newest(graphs) {
  return graphs.filter((graph, place) => graphs[place - 1]?.name !== graph.name);
}
