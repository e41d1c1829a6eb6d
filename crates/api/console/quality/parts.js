// What the pages about quality share.

/** @import {Json} from '../types.js' */
import { counted, money, number, sentence, shortId } from '../format.js';
import { badge, notice, withCode } from '../widgets.js';

/** @type {Record<string, string>} */
const TONES = { better: 'good', no_difference: 'good', worse: 'bad', cannot_tell: 'wary', not_compared: 'wary', changed: 'busy', accepted: 'good', edited: 'wary', refused: 'bad' };

/** @param {string} word */
export function toneOfVerdict(word) {
  return TONES[word] ?? 'plain';
}

/** @param {string | null} word A rating, a conclusion or a reviewer's verdict. */
export function verdictBadge(word) {
  return word && badge(word, toneOfVerdict(word));
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(share * 100)}%`;
}

/** @param {string} text */
export function warning(text) {
  return notice('wary', withCode(sentence(text.replace(/ \(on the command line, .*\)/, ''))));
}

/** @param {Json} plan */
export function skippedRuns({ skipped }) {
  const reasons = new Set(skipped.map((/** @type {Json} */ { reason }) => reason));
  return Array.from(reasons, (reason) => {
    const runs = skipped.filter((/** @type {Json} */ one) => one.reason === reason);
    return warning(`Left out: ${counted(runs.length, 'run')}, such as ${shortId(runs[0].run)}; ${reason}`);
  });
}

/** @param {Json} plan */
export function estimate({ cases, estimate: { calls, tokens, usd } }) {
  const cost = calls === 0 ? 'No paid call is expected.' : `Up to ${counted(calls, 'paid call')}, of about ${number(tokens)} tokens. Cost: ${money(usd)}.`;
  return `${counted(cases.length, 'case')}. ${cost}`;
}
