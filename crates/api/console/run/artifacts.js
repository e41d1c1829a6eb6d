// A run's files, to read and to download.

/** @import {Artifact} from '../types.js' */
import { request } from '../api.js';
import { h } from '../dom.js';
import { size } from '../format.js';
import { markdown } from '../schema/markdown.js';
import { folded } from '../widgets.js';

const LARGEST_SHOWN = 2_000_000;

/** @param {string} address @param {Artifact} artifact */
async function content(address, { name, media_type: type, size: bytes }) {
  // The server's policy for an artifact lets it run and fetch nothing; the sandbox says so a second time.
  if (type.startsWith('text/html')) return h('iframe', { src: address, sandbox: '', title: name });
  if (/^image\/(png|jpeg|gif|webp)/.test(type)) return h('img', { src: address, alt: name });
  if (bytes > LARGEST_SHOWN || !/^text\/|json|xml|tex/.test(type)) return h('p', { class: 'quiet' }, 'This file cannot be shown here. Download it.');
  const text = await (await request('GET', address)).text();
  return type.startsWith('text/markdown') ? markdown(text) : h('pre', { class: 'scrolls', tabindex: 0 }, text);
}

/** @param {string} run @param {Artifact} artifact */
export function artifactRow(run, artifact) {
  const address = `/v1/runs/${run}/artifacts/${encodeURIComponent(artifact.name)}`;
  const reading = folded([h('b', {}, artifact.name), ' ', h('span', { class: 'quiet' }, size(artifact.size))], () => content(address, artifact));
  return h('div', { class: 'artifact' }, reading, h('a', { href: address, download: artifact.name }, 'Download', h('span', { class: 'unseen' }, ` ${artifact.name}`)));
}
