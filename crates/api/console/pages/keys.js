// Keys, and the people who sign in at an identity provider.

/** @import {Key} from '../types.js' */
import { call, get, me } from '../api.js';
import { fill, h, region } from '../dom.js';
import { shortId } from '../format.js';
import { keepCurrent } from '../live.js';
import { field } from '../schema/fields.js';
import { form } from '../schema/form.js';
import { shapeOf } from '../schema/read.js';
import { badge, dialog, facts, graveAction, heading, notice, time } from '../widgets.js';

const REQUEST = {
  required: ['name', 'role'],
  properties: {
    name: { type: 'string', description: 'It is recorded with all that the key does. Give each person or script a key of their own.' },
    role: { enum: ['viewer', 'submitter', 'reviewer', 'editor', 'admin'], description: 'A viewer reads, a submitter starts runs, a reviewer decides, and an editor does both.' },
    groups: { type: 'array', items: { type: 'string' }, description: 'A gate that names a group is decided only by its members.' },
  },
};

/** @param {Key} key @param {() => void} done */
function row({ id, name, role, groups, from_provider: isPerson, created_at: made, revoked_at: revoked }, done) {
  const about = facts(h('code', { title: id }, shortId(id)), groups.length > 0 && `in ${groups.join(', ')}`, [isPerson ? 'first signed in at the provider ' : 'made ', time(made)], id === me.id && 'yours');
  const warning = isPerson ? `${name} can sign in again, unless you take their role away at the identity provider.` : `Whoever uses ${name} is locked out at once${id === me.id ? ', and that is you' : ''}. This cannot be undone.`;
  const ending = revoked ? facts([isPerson ? 'signed out ' : 'revoked ', time(revoked)]) : graveAction(isPerson ? 'Sign them out' : 'Revoke', warning, () => call('DELETE', `/v1/keys/${id}`).then(done));
  return h('div', { class: 'row' }, h('span', { class: 'about' }, h('span', {}, h('b', {}, name), ' ', badge(role)), about), ending);
}

export async function keysPage() {
  let soon = () => {};
  const secrets = h('div', { class: 'stack news', role: 'status' });
  const ask = () => {
    const request = field({ shape: shapeOf(REQUEST), path: '', title: '', isRequired: true, draft: undefined });
    const send = async () => {
      const { name, key } = await call('POST', '/v1/keys', request.value());
      asking.close();
      fill(secrets, Array.from(secrets.children), notice('good', h('p', {}, `This is the key of ${name}. Copy it now: it cannot be shown again.`), h('pre', { class: 'command' }, key)));
      soon();
    };
    const asking = dialog('New key', form(request.element, 'Make the key', send));
  };
  const keys = region((/** @type {Key[]} */ all) => h('div', { class: 'rows' }, all.toSorted((one, other) => Number(Boolean(one.revoked_at)) - Number(Boolean(other.revoked_at))).map((key) => row(key, () => soon()))));
  soon = await keepCurrent(async () => keys.update((await get('/v1/keys')).items));
  return [heading('Keys', 'Who may do what.', h('button', { type: 'button', class: 'primary', onclick: ask }, 'New key')), secrets, h('div', { class: 'panel flush' }, keys.element)];
}
