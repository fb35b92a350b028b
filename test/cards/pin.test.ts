import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { diffAgentCard } from '../../lib/discovery/card/diff.js';
import { type PinCardOptions, pinAgentCard } from '../../lib/discovery/card/index.js';
import {
  agentKey,
  bytesOf,
  CARD,
  CARD_URL,
  CARD_WITHOUT_INTERFACES,
  GUARDED_AUTHENTICATION,
  GUARDED_CARD,
  GUARDED_CARD_PRUNED,
  jws,
  LEGACY_CARD,
  loadSigned,
  passed,
  RPC,
  reasonOf,
  SKILL,
  served,
  verify,
} from './support.js';

const keys = [agentKey.publicKey];
const otherKey = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const attempt = (bytes: Buffer, options: Partial<PinCardOptions> = {}) =>
  pinAgentCard(bytes, { cardUrl: CARD_URL, ...options });

function pin(bytes: Buffer, options?: Partial<PinCardOptions>) {
  const result = attempt(bytes, options);
  if (result.outcome !== 'PASS') throw new Error(result.reason);
  return result.policy;
}

test('a signed card is pinned by the key that signed it, with its rule and authentication', async () => {
  const bytes = served(GUARDED_CARD, GUARDED_CARD_PRUNED);
  const draft = pin(bytes, { keys: [otherKey.publicKey, agentKey.publicKey.export({ format: 'jwk' })] });
  expect(draft.routes[CARD_URL]).toMatchObject({ allowed_kids: ['agent'], allowed_payload_rules: ['pruned'] });
  const policy = await loadSigned(draft);
  expect(verify(bytes, policy)).toMatchObject({ rule: 'pruned', authentication: GUARDED_AUTHENTICATION });
  expect(reasonOf(verify(served(GUARDED_CARD_PRUNED), policy))).toBe('card_authentication_differs');
});

test('a card whose signature leaves out its endpoint is pinned by digest as well', async () => {
  const bytes = served(LEGACY_CARD, CARD_WITHOUT_INTERFACES);
  expect(verify(bytes, await loadSigned(pin(bytes, { keys })))).toMatchObject({ rule: 'digest', kid: 'agent' });
});

test('a card that would not pass is not pinned', () => {
  expect(reasonOf(attempt(served(CARD), { keys: [otherKey.publicKey] }))).toBe('card_signature_invalid');
  expect(reasonOf(attempt(bytesOf(CARD), { keys }))).toBe('card_unsigned');
  expect(reasonOf(attempt(bytesOf({ ...LEGACY_CARD, url: 'http://tides.example' })))).toBe('card_endpoint_invalid');
  expect(reasonOf(attempt(Buffer.from('<html>')))).toBe('card_invalid_json');
  expect(() => attempt(served(CARD), { keys: [agentKey.privateKey] })).toThrow(/secret material/);
});

test('adding a route leaves the others, and pinning again keeps the keys', async () => {
  const into = pin(served(CARD), { keys });
  const second = 'https://winds.example/card';
  const both = await loadSigned(pin(bytesOf(LEGACY_CARD), { cardUrl: second, into }));
  passed(verify(served(CARD), both));
  passed(verify(bytesOf(LEGACY_CARD), both, { cardUrl: second }));
  expect([both.version, into.policy_version]).toEqual([2, 1]);

  const next = { ...CARD, version: '3.0.0' };
  expect(pin(served(next), { into }).routes[CARD_URL]).toMatchObject({ allowed_kids: ['agent'] });
  expect(reasonOf(attempt(bytesOf(next), { into }))).toBe('card_unsigned');
});

test('pinning never replaces or reinstates a key', () => {
  const into = pin(served(CARD), { keys });
  const sameKid = bytesOf({ ...CARD, signatures: [jws(CARD, {}, otherKey.privateKey)] });
  expect(() => attempt(sameKid, { keys: [otherKey.publicKey], into })).toThrow(/another key/);
  into.keys_by_kid.agent!.revoked = true;
  expect(reasonOf(attempt(served(CARD), { keys, into }))).toBe('card_key_revoked');
});

test('diff lists every change since the pin', async () => {
  const route = (await loadSigned(pin(served(GUARDED_CARD), { keys }))).route(CARD_URL)!;
  expect(diffAgentCard(served(GUARDED_CARD), route)).toEqual([]);
  const changed = {
    ...CARD,
    supportedInterfaces: [{ ...RPC, url: 'http://tides.example/rpc' }],
    capabilities: { pushNotifications: true },
    skills: [SKILL, { ...SKILL, id: 'dredge' }],
  };
  expect(diffAgentCard(bytesOf({ ...changed, signatures: [jws(changed, { kid: 'next' })] }), route)).toEqual([
    { field: 'allowed_endpoint_origins', removed: ['https://tides.example'], added: ['http://tides.example/rpc'] },
    { field: 'allowed_skill_ids', removed: [], added: ['dredge'] },
    { field: 'allowed_capabilities', removed: ['streaming'], added: ['push_notifications'] },
    { field: 'required_authentication', removed: ['{"certificate":[],"token":[]}'], added: [] },
    { field: 'allowed_kids', removed: ['agent'], added: ['next'] },
  ]);
});
