// Names, numbers and times as a person reads them.

/** @type {Record<string, string>} */
const CAPITALS = { url: 'URL', id: 'ID', html: 'HTML', usd: 'USD', ms: 'ms' };

/** `word_count` as "Word count". @param {string} name */
export function label(name) {
  const words = name.split('_').map((word) => (Object.hasOwn(CAPITALS, word) ? CAPITALS[word] : word));
  return words.join(' ').replace(/^./, (first) => first.toUpperCase());
}

/** @param {string} text */
export function sentence(text) {
  return text.replace(/^./, (first) => first.toUpperCase()).replace(/([^.!?])$/, '$1.');
}

/** A message without what it says only to those at a terminal. @param {string} text */
export function withoutFlags(text) {
  return text.replaceAll(/ \(on the command line, [^)]*\)/g, '');
}

/** @param {number} value */
export function number(value) {
  return value.toLocaleString('en', { maximumFractionDigits: 3 });
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number | null} usd */
export function money(usd) {
  if (usd === null) return 'no price';
  if (usd > 0 && usd < 0.00005) return 'under $0.0001';
  const digits = usd > 0 && usd < 1 ? 4 : 2;
  return `$${usd.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: digits })}`;
}

/** @param {{usd?: number | null, tokens?: number | null}} budget */
export function bounds({ usd = null, tokens = null }) {
  return [usd !== null && money(usd), tokens !== null && counted(tokens, 'token')].filter(Boolean).join(' and ');
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 90e3) return `${(ms / 1e3).toFixed(1)} s`;
  if (ms < 90 * 60e3) return `${Math.round(ms / 60e3)} min`;
  return ms < 48 * 3600e3 ? `${Math.round(ms / 3600e3)} h` : `${Math.round(ms / 86_400e3)} days`;
}

/** @param {string} time */
export function relative(time) {
  const ago = Date.now() - Date.parse(time);
  if (Math.abs(ago) < 90e3) return ago > -5e3 ? 'just now' : 'in a minute';
  return ago > 0 ? `${duration(ago)} ago` : `in ${duration(-ago)}`;
}

/** In the reader's zone, unless another is given. @param {string} time @param {string} [timeZone] */
export function moment(time, timeZone) {
  return new Date(time).toLocaleString('en-GB', { timeZone, weekday: 'short', day: 'numeric', month: 'short', year: 'numeric', hour: '2-digit', minute: '2-digit' });
}

/** The first characters of an id are its time, which runs share. @param {string} id */
export function shortId(id) {
  return id.slice(-8);
}

/** @param {string} text @param {number} longest */
export function clipped(text, longest) {
  return text.length > longest ? `${text.slice(0, longest).replace(/[\ud800-\udbff]$/, '')}…` : text;
}
