// A workflow's graph, with how each node stands in one run.

/** @import {GraphNode, Tally} from '../types.js' */
import { svg } from '../dom.js';
import { number } from '../format.js';
import { toneOf } from '../widgets.js';
import { rowsOf } from './layout.js';

const [WIDTH, HEIGHT, ACROSS, DOWN, MARGIN, CORNER] = [156, 40, 14, 20, 40, 6];

/** @typedef {{x: number, y: number, isLeft: boolean, isRight: boolean}} Place */

/** @param {Tally | undefined} tally @param {boolean} isAwaited @returns {{status: string, text: string}} */
function standing(tally, isAwaited) {
  if (!tally) return isAwaited ? { status: 'waiting', text: 'waiting' } : { status: 'idle', text: 'not reached' };
  const { queued, running, succeeded, failed, cancelled } = tally;
  const total = queued + running + succeeded + failed + cancelled;
  const status = running ? 'running' : queued ? 'queued' : isAwaited ? 'waiting' : failed ? 'failed' : cancelled ? 'cancelled' : 'succeeded';
  if (total === 1 || status === 'waiting') return { status, text: status };
  if (succeeded === total) return { status, text: `succeeded × ${number(total)}` };
  return { status, text: status === 'failed' ? `${number(failed)} of ${number(total)} failed` : `${status}, ${number(succeeded)}/${number(total)}` };
}

/** Names such as `SomeMiddleware.before_model` differ at their ends. @param {string} name */
function shortened(name) {
  const letters = Array.from(name);
  return letters.length > 21 ? `${letters.slice(0, 8).join('')}…${letters.slice(-12).join('')}` : name;
}

/** @param {Tally[]} tallies @returns {Tally | undefined} */
function sum(tallies) {
  const count = (/** @type {Exclude<keyof Tally, 'node'>} */ status) => tallies.reduce((total, tally) => total + tally[status], 0);
  return tallies[0] && { node: '', queued: count('queued'), running: count('running'), succeeded: count('succeeded'), failed: count('failed'), cancelled: count('cancelled') };
}

/**
 * Edges to the next row go straight; longer ones bow out to the right, and loops to the left.
 * @param {Place} from @param {Place} to @param {Place[]} all
 */
function edgePath(from, to, all) {
  const rows = (to.y - from.y) / (HEIGHT + DOWN);
  if (rows === 1) {
    const [x1, y1, x2] = [from.x + WIDTH / 2, from.y + HEIGHT, to.x + WIDTH / 2];
    const entry = x2 + Math.sign(x1 - x2) * 16;
    return `M${x1},${y1} C${x1},${y1 + 12} ${entry},${to.y - 18} ${entry},${to.y}`;
  }
  const goesRight = from.isLeft === from.isRight ? (to.isLeft === to.isRight ? rows > 0 : to.isRight) : from.isRight;
  const [side, bow] = goesRight ? [WIDTH, 1] : [0, -1];
  const passed = all.filter(({ y }) => (y - from.y) * (y - to.y) <= 0).map(({ x }) => x);
  const outer = (goesRight ? Math.max : Math.min)(...passed) + side + bow * Math.min(MARGIN - 2, 8 + Math.abs(rows) * 7);
  const [y1, y2] = [from.y + HEIGHT / 2 + 6, to.y + HEIGHT / 2 - 6];
  const [inner, turn] = [outer - bow * CORNER, Math.sign(y2 - y1) * CORNER];
  return `M${from.x + side},${y1} H${inner} Q${outer},${y1} ${outer},${y1 + turn} V${y2 - turn} Q${outer},${y2} ${inner},${y2} H${to.x + side}`;
}

/** @param {{nodes: GraphNode[], tallies: Tally[], awaited?: string}} shown */
export function drawGraph({ nodes, tallies, awaited }) {
  const rows = rowsOf(nodes);
  const breadth = (/** @type {string[]} */ row) => row.length * (WIDTH + ACROSS) - ACROSS;
  const [width, height] = [Math.max(WIDTH, ...rows.map(breadth)) + 2 * MARGIN, rows.length * (HEIGHT + DOWN) - DOWN + 4];
  /** @type {Map<string, Place>} */
  const places = new Map();
  for (const [down, row] of rows.entries()) {
    for (const [across, name] of row.entries()) {
      const [x, y] = [(width - breadth(row)) / 2 + across * (WIDTH + ACROSS), 2 + down * (HEIGHT + DOWN)];
      places.set(name, { x, y, isLeft: across === 0, isRight: across === row.length - 1 });
    }
  }
  /** A step of several nodes is named `one+other`. @type {(step: string, node: string) => boolean} */
  const holds = (step, node) => step === node || (!places.has(step) && `+${step}+`.includes(`+${node}+`));
  const stands = (/** @type {string} */ name) => standing(sum(tallies.filter(({ node }) => holds(node, name))), holds(awaited ?? '', name));
  const drawn = nodes.map(({ name, kind, edges }) => {
    const [place, { status, text }] = [/** @type {Place} */ (places.get(name)), stands(name)];
    const arrows = edges.flatMap((target) => {
      const to = places.get(target);
      return to ? svg('path', { class: 'edge', d: edgePath(place, to, Array.from(places.values())), 'marker-end': 'url(#arrow)' }) : [];
    });
    const box = svg(
      'g',
      { class: `node ${status === 'idle' ? status : toneOf(status)}`, transform: `translate(${place.x},${place.y})`, role: 'listitem', 'data-node': name },
      svg('title', {}, `${name} (${kind})`),
      svg('rect', { width: WIDTH, height: HEIGHT, rx: ['gate', 'gates', 'signal'].includes(kind) ? HEIGHT / 2 : 6 }),
      svg('text', { class: 'name', x: WIDTH / 2, y: 17, textLength: name.length > 18 && WIDTH - 14, lengthAdjust: 'spacingAndGlyphs' }, shortened(name)),
      svg('text', { x: WIDTH / 2, y: 32 }, text),
    );
    return { arrows, box };
  });
  const arrowhead = svg('marker', { id: 'arrow', viewBox: '0 0 8 8', refX: 8, refY: 4, markerWidth: 5, markerHeight: 5, orient: 'auto' }, svg('path', { d: 'M0,0 8,4 0,8z' }));
  return svg(
    'svg',
    { class: 'graph', viewBox: `0 0 ${width} ${height}`, width, role: 'list', 'aria-label': 'Nodes' },
    svg('g', { 'aria-hidden': 'true' }, arrowhead, drawn.flatMap(({ arrows }) => arrows)),
    drawn.map(({ box }) => box),
  );
}
