import { expect, test } from 'vitest';
import { loadCardPolicy } from '../../lib/discovery/card/index.js';
import { generateKeyPair } from '../../lib/evidence/index.js';
import {
  agentKey,
  CARD,
  CARD_URL,
  keyTerms,
  loadSigned,
  passed,
  policyDocument,
  policyWith,
  reasonOf,
  served,
  signPolicy,
  verify,
} from './support.js';

const document = policyDocument({ agent: keyTerms(agentKey.publicKey) });
const route = document.routes[CARD_URL];
const keyed = (jwk: object) => ({ keys_by_kid: { agent: { jwk, jku: null, revoked: false } } });

test('only the pinned policy, signed by the policy key, loads', async () => {
  const source = await signPolicy(document);
  expect(() => loadCardPolicy({ ...source, sha256: '0'.repeat(64) })).toThrow(/not the pinned/);
  expect(() => loadCardPolicy({ ...source, publicKey: generateKeyPair().publicPem })).toThrow(/No trusted key/);
});

test.each([
  [/schema_version/, { schema_version: 'v2' }],
  [/not_after/, { not_after: '2100-01-01T00:00:00' }],
  [/allowed_algorithms/, { allowed_algorithms: ['HS256'] }],
  [/allowed_algorithms/, { allowed_algorithms: [] }],
  [/routes/, { routes: {} }],
  [/not a known field/, { routes: { [CARD_URL]: { ...route, required_authentification: [] } } }],
  [/max_card_bytes/, { routes: { [CARD_URL]: { ...route, max_card_bytes: true } } }],
  [/not a plain HTTPS URL/, { routes: { 'http://tides.example/card': route } }],
  [/another spelling/, { routes: { [CARD_URL]: route, [CARD_URL.replace('tides', 'TIDES')]: route } }],
  [/not an HTTPS origin/, { routes: { [CARD_URL]: { ...route, allowed_endpoint_origins: [CARD_URL] } } }],
  [/neither a key nor/, { keys_by_kid: {} }],
  [/secret material/, keyed(agentKey.privateKey.export({ format: 'jwk' }))],
  [/secret material/, keyed({ kty: 'oct', k: 'AAAA' })],
  [/not a valid/, keyed({ kty: 'EC', crv: 'P-256', x: 'AA', y: 'AA' })],
])('a faulty policy is refused with its cause: %s', async (message, change) => {
  await expect(loadSigned({ ...document, ...change })).rejects.toThrow(message);
});

test.each([{ use: 'enc' }, { alg: 'ES384' }])('a key marked %j verifies nothing', async (mark) => {
  const policy = await policyWith({}, keyed({ ...agentKey.publicKey.export({ format: 'jwk' }), ...mark }));
  expect(reasonOf(verify(served(CARD), policy))).toBe('card_algorithm_not_allowed');
});

test('an expired policy denies, and replays at an earlier time', async () => {
  const policy = await policyWith({}, { not_after: '2020-01-01T02:00:00+02:00' });
  expect(verify(served(CARD), policy)).toMatchObject({ outcome: 'INSUFFICIENT_DATA', reason: 'card_policy_expired' });
  passed(verify(served(CARD), policy, { now: Date.parse('2019-12-31T23:59:59Z') }));
});

test('a policy as people save and type it gives the same result', async () => {
  const typed = {
    ...document,
    routes: {
      [CARD_URL.replace('tides', 'Tides')]: { ...route, allowed_endpoint_origins: ['https://TIDES.example:443/'] },
    },
  };
  const saved = Buffer.from(`\ufeff${JSON.stringify(typed, null, 4).replaceAll('\n', '\r\n')}\r\n`);
  expect(passed(verify(served(CARD), await loadSigned(saved))).route.card_url).toBe(CARD_URL);
});
