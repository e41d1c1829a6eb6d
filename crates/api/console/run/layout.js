// Where each node of a graph stands: in rows, so that every edge but a loop's leads down.

/** @import {GraphNode} from '../types.js' */

/** More would not be legible in a column or on a phone. */
const WIDEST_ROW = 2;

/** @param {GraphNode[]} nodes The first is the entry. @returns {string[][]} */
export function rowsOf(nodes) {
  const edges = new Map(nodes.map((node) => [node.name, node.edges]));
  /** @type {string[]} */
  const finished = [];
  const seen = new Set();
  /** @param {string} name */
  const visit = (name) => {
    if (seen.has(name) || !edges.has(name)) return;
    seen.add(name);
    edges.get(name)?.forEach(visit);
    finished.push(name);
  };
  for (const { name } of nodes) visit(name);

  // In reverse order of finishing, only an edge that closes a loop points backwards.
  const order = finished.toReversed();
  const rank = new Map(order.map((name) => [name, 0]));
  for (const [place, name] of order.entries()) {
    for (const target of edges.get(name) ?? []) {
      if (order.indexOf(target) > place) rank.set(target, Math.max(rank.get(target) ?? 0, (rank.get(name) ?? 0) + 1));
    }
  }
  /** @type {string[][]} */
  const rows = [];
  for (const { name } of nodes) (rows[rank.get(name) ?? 0] ??= []).push(name);
  return rows.flatMap((row) => row.flatMap((_, place) => (place % WIDEST_ROW === 0 ? [row.slice(place, place + WIDEST_ROW)] : [])));
}
