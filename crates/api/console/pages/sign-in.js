// Signing in, with a key or with the secret of a one-time link.

import { call } from '../api.js';
import { h } from '../dom.js';
import { form } from '../schema/form.js';
import { faultNotice, heading, labelled, withCode } from '../widgets.js';

/** @param {{key: string} | {link: string}} proof */
async function signIn(proof) {
  await call('POST', '/console/sign-in', proof);
  const asked = new URLSearchParams(location.search).get('next') ?? '/';
  const next = URL.canParse(asked, location.origin) ? new URL(asked, location.origin) : null;
  location.replace(next?.origin === location.origin ? next : '/');
}

export async function signInPage() {
  const link = location.hash.slice(1);
  history.replaceState(null, '', location.pathname + location.search);
  addEventListener('hashchange', () => location.hash !== '#main' && location.reload());
  const refusal = link && (await signIn({ link }).then(() => new Promise(() => {}), faultNotice));
  const key = h('input', { type: 'password', name: 'key', autocomplete: 'current-password', autofocus: true });
  const help = h('p', { class: 'help' }, withCode('An admin makes one with `tidegate keys create`. Or open the link that `tidegate serve` printed.'));
  return h('div', { class: 'panel narrow stack' }, heading('Sign in'), refusal, form([labelled('Your key', key), help], 'Sign in', () => signIn({ key: key.value })));
}
