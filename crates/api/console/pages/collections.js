// Collections of documents: adding files, and searching by meaning.

import { go } from '../address.js';
import { Problem, call, get, may, query } from '../api.js';
import { fill, h, region } from '../dom.js';
import { counted } from '../format.js';
import { form } from '../schema/form.js';
import { shapeOf } from '../schema/read.js';
import { show } from '../schema/show.js';
import { faultNotice, folded, graveAction, heading, labelled, notice, section, select, withCode } from '../widgets.js';

/** @typedef {{name: string, documents: number, purpose?: string}} Collection */

/** Those that hold documents, and those that workflows would read. @returns {Promise<Collection[]>} */
async function collections() {
  /** @type {[{items: Collection[]}, Record<string, string>]} */
  const [{ items }, purposes] = await Promise.all([get('/v1/collections'), get('/console/collections')]);
  const all = new Map(items.map((collection) => [collection.name, collection]));
  for (const [name, purpose] of Object.entries(purposes)) all.set(name, { name, documents: 0, ...all.get(name), purpose });
  return Array.from(all.values());
}

export async function collectionsPage() {
  /** @param {Collection} collection */
  const row = ({ name, documents, purpose }) => {
    const about = h('span', { class: 'about' }, h('b', {}, name), h('span', { class: 'quiet' }, withCode(purpose ?? '')));
    return h('a', { class: 'row', href: `/collections/${encodeURIComponent(name)}` }, about, h('span', { class: 'quiet figure' }, documents ? counted(documents, 'document') : 'empty'));
  };
  const [all, name] = [await collections(), h('input', { type: 'text', name: 'name' })];
  const open = async () => {
    if (!/^[\w-]{1,100}$/.test(name.value)) throw new Problem('a name takes letters, digits, `_` and `-`', 422);
    await go(`/collections/${name.value}`);
  };
  const list = h('div', { class: 'panel flush rows' }, all.length > 0 ? all.map(row) : h('div', { class: 'empty' }, 'There are no collections.'));
  const another = may('admin') && section('A collection of your own', form(labelled('Name', name), 'Add files to it', open));
  return [heading('Collections', 'The texts that workflows search.'), h('div', { class: 'stack' }, list, another)];
}

/** @param {string} path @param {() => Promise<void>} changed */
function uploading(path, changed) {
  const [files, log] = [h('input', { type: 'file', name: 'files', multiple: true }), h('div', { class: 'stack', role: 'status' })];
  const order = select([['', 'As the file shows'], ['dmy', 'Day first: 3 April'], ['mdy', 'Month first: 4 March']], '', 'date_order');
  const author = select([['', 'We did'], ['true', 'Others did']], '', 'external');
  const options = folded('How to read them', () => h('div', { class: 'pair' }, labelled('Order of dates like 03/04/2025', order), labelled('Who wrote them', author)));
  const send = async () => {
    if (!files.files?.length) throw new Problem('choose the files first', 422);
    fill(log);
    for (const file of files.files) {
      const line = log.appendChild(h('div', {}, notice('busy', `Reading ${file.name}…`)));
      try {
        const { added, updated, unchanged, removed, skipped } = await call('PUT', `${path}/files/${encodeURIComponent(file.name)}${query({ date_order: order.value, external: author.value })}`, file);
        const counts = `${file.name}: ${added} added, ${updated} updated, ${unchanged} unchanged, ${removed} removed.`;
        fill(line, skipped.length > 0 ? notice('wary', counts, ' Passed over:', show(skipped, shapeOf({}))) : notice('good', counts));
      } catch (error) {
        options.open ||= /** @type {Error} */ (error).message.includes('--date-order');
        const cause = /** @type {Error} */ (error).message.replace(/^file: /, '').replace(`${file.name}: `, '');
        fill(line, faultNotice(`The file ${file.name} was not added: ${cause.replace(/^holds/, 'it holds')}`));
      }
    }
    files.value = '';
    await changed();
  };
  const help = h('p', { class: 'help' }, 'A file with the name of an earlier one replaces it.');
  return section('Add files', h('div', { class: 'stack' }, form([labelled('Files', files), help, options], 'Upload', send), log));
}

/** @param {string} path @param {{file: string, documents: number}[]} all @param {() => Promise<void>} changed */
function filesIn(path, all, changed) {
  /** @param {typeof all[0]} stored */
  const row = ({ file, documents }) => {
    const contents = async () => {
      /** @type {{items: {title: string, opening: string}[], next: string | null}} */
      const { items, next } = await get(`${path}/documents`, { file });
      return [show(items.map(({ title, opening }) => ({ title, opening })), shapeOf({})), next && h('p', { class: 'quiet' }, `These are the first ${items.length}.`)];
    };
    const remove = () => call('DELETE', `${path}/files/${encodeURIComponent(file)}`).then(changed);
    const about = h('div', { class: 'about' }, folded([h('b', {}, file), ' ', h('span', { class: 'quiet' }, counted(documents, 'document'))], contents));
    return h('div', { class: 'row tall' }, about, may('admin') && graveAction('Remove', `Workflows will no longer find what only ${file} holds.`, remove));
  };
  return all.length > 0 && section('Files', h('div', { class: 'rows' }, all.map(row)));
}

/** @param {string} path */
function searching(path) {
  const [text, results] = [h('input', { type: 'search', name: 'q' }), h('div', { role: 'status' })];
  const shape = shapeOf({ items: { properties: { score: { 'x-tidegate': { show: 'score' } }, text: { 'x-tidegate': { show: 'quote' } } } } });
  const send = async () => {
    if (!text.value.trim()) throw new Problem('say what to search for', 422);
    /** @type {{items: {title: string, score: number, text: string}[]}} */
    const { items } = await get(`${path}/search`, { q: text.value });
    fill(results, show(items.map((item) => ({ title: item.title, score: item.score, text: item.text })), shape));
  };
  return section('Search', h('div', { class: 'stack' }, form(labelled('Find passages about', text), 'Search', send), results));
}

/** @param {string} encoded */
export async function collectionPage(encoded) {
  const [name, path] = [decodeURIComponent(encoded), `/v1/collections/${encoded}`];
  const top = region((/** @type {Collection} */ { documents, purpose }) => heading(name, withCode(`${counted(documents, 'document')}. ${purpose ?? ''}`)));
  const files = region((/** @type {Parameters<typeof filesIn>[1]} */ all) => filesIn(path, all, load));
  const search = searching(path);
  /** @type {() => Promise<void>} */
  const load = async () => {
    const collection = (await collections()).find((known) => known.name === name) ?? { name, documents: 0 };
    top.update(collection);
    files.update(collection.documents > 0 ? (await get(`${path}/files`)).items : []);
    search.hidden = collection.documents === 0;
  };
  await load();
  return [top.element, h('div', { class: 'stack medium' }, may('admin') && uploading(path, load), search, files.element)];
}
