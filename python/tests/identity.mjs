// A real OpenID Connect provider on loopback, with its own sign-in pages. It takes any password.
// Arguments: the folder of the test tools, and the console's redirect address. It prints its own.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';

const [tools, wayBack] = process.argv.slice(2);
const { default: Provider } = await import(pathToFileURL(`${tools}/../node_modules/oidc-provider/lib/index.js`));
const GROUPS = { ann: ['desk', 'writers', 'all staff'], guest: ['visitors'] };

const server = createServer().listen(0, '127.0.0.1');
await once(server, 'listening');
const issuer = `http://127.0.0.1:${server.address().port}`;
const provider = new Provider(issuer, {
  clients: [{ client_id: 'tidegate', client_secret: 'a secret: 100%+', redirect_uris: [wayBack] }],
  claims: { email: ['email'], profile: ['groups'] },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email: `${sub}@a.example`, groups: GROUPS[sub] }) }),
});
server.on('request', provider.callback());
console.log(`issuer ${issuer}`);
