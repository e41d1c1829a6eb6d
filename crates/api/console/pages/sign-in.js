// Signing in, at an identity provider, with a key or with the secret of a one-time link; and signing out.

/** @import {Json} from '../types.js' */
import { asked, go } from '../address.js';
import { Problem, call, get, query } from '../api.js';
import { h } from '../dom.js';
import { allDrafts } from '../drafts.js';
import { form } from '../schema/form.js';
import { randomSecret, slot } from '../storage.js';
import { action, dialog, faultNotice, heading, labelled, withCode } from '../widgets.js';

/** What this tab set out to the provider with. */
const attempt = slot('sign-in', 'sessionStorage');

/** @param {Json} proof @param {string} [next] */
async function signIn(proof, next = '/') {
  await call('POST', '/sign-in', proof);
  // Two slashes, even with white space or a backslash, would name another host.
  await go(/^\/(\w|\?|$)/.test(next) ? next : '/', 'replace');
}

/** @param {string} [next] */
async function setOut(next) {
  const secret = randomSecret();
  attempt.write({ secret, next });
  await go(await call('POST', '/console/provider', secret));
}

/** @param {Record<string, string>} answer The provider's. @param {{secret?: string, next?: string}} begun */
async function comeBack({ code, state, error }, { secret = '', next }) {
  attempt.forget();
  if (error) throw new Problem(`the identity provider did not sign you in (${error.replaceAll(/\W/g, '').slice(0, 40)}); try again, or ask an admin`, 401);
  await signIn({ provider: { code, state: state ?? '', secret } }, next);
}

export async function signInPage() {
  const [link, given] = [location.hash.slice(1), asked()];
  const begun = (given.code || given.error) && (attempt.read() ?? {});
  const next = given.next ?? begun?.next;
  history.replaceState(null, '', location.pathname + query({ next }));
  addEventListener('hashchange', () => location.hash !== '#main' && location.reload());
  const refusal = (link || begun) && (await (link ? signIn({ link }, next) : comeBack(given, begun)).then(() => null, faultNotice));
  const hasProvider = await get('/console/provider');
  const key = h('input', { type: 'password', name: 'key', autocomplete: 'current-password', autofocus: !hasProvider });
  const help = h('p', { class: 'help' }, withCode('An admin makes one on the page Keys. Or open the link that `tidegate serve` printed.'));
  const byKey = form([labelled('Your key', key), help], 'Sign in', () => signIn({ key: key.value }, next));
  byKey.querySelector('button')?.classList.toggle('primary', !hasProvider);
  const byProvider = hasProvider && [action('Use your organisation’s account', () => setOut(next), 'primary'), h('hr')];
  return h('div', { class: 'panel narrow stack' }, heading('Sign in'), refusal, byProvider, byKey);
}

export async function signOut() {
  const leave = () => call('DELETE', '/sign-in').then(() => go('/sign-in'));
  const drafts = allDrafts();
  if (drafts.length === 0) return leave();
  const unsent = drafts.map((draft) => draft.read()).map(({ title, address }) => h('li', {}, h('a', { href: address }, title)));
  const discard = async () => {
    for (const draft of drafts) draft.forget();
    await leave();
  };
  const ways = h('div', { class: 'buttons' }, action('Keep it and sign out', leave, 'primary'), action('Discard it and sign out', discard));
  const explained = h('p', {}, 'This browser can keep it for your next sign-in. Discard it on a computer that others use.');
  return dialog('You have work that is not sent', h('div', { class: 'stack' }, h('ul', { class: 'points' }, unsent), explained, ways));
}
