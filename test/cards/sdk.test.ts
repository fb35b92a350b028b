import { generateKeyPairSync } from 'node:crypto';
import { canonicalizeAgentCard, generateAgentCardSignature, verifyAgentCardSignature } from '@a2a-js/sdk';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { signAgentCard } from '../../lib/discovery/card/index.js';
import { ServedCard } from '../../lib/discovery/card/served-card.js';
import { CARD as CARD_SHAPE, type Shape } from '../../lib/discovery/card/shape.js';
import { generateKeyPair, openSigner } from '../../lib/evidence/index.js';
import {
  agentKey,
  bytesOf,
  CARD,
  GUARDED_AUTHENTICATION,
  GUARDED_CARD,
  GUARDED_CARD_PRUNED,
  keyTerms,
  LEGACY_CARD,
  loadSigned,
  passed,
  policyDocument,
  policyWith,
  RPC,
  reasonOf,
  verify,
} from './support.js';

const rsa = generateKeyPairSync('rsa', { modulusLength: 2048 });
const KEYS = [
  ['ES256', agentKey],
  ['EdDSA', generateKeyPairSync('ed25519')],
  ['RS256', rsa],
  ['PS256', rsa],
] as const;

/** Each rule gives this card another payload. */
const UNEVEN_CARD = { ...CARD, name: 'Þórshöfn 🌊', description: '', supportedInterfaces: [{ ...RPC, tenant: '' }] };
const signing = { key: agentKey.privateKey, kid: 'agent' };
const json = (bytes: Buffer) => JSON.parse(bytes.toString());

describe.each(KEYS)('%s', async (algorithm, { privateKey, publicKey }) => {
  const keys = { agent: keyTerms(publicKey) };

  test('a card that the SDK signs verifies here', async () => {
    const sign = generateAgentCardSignature(privateKey, { alg: algorithm, typ: 'JOSE', kid: 'agent' });
    const bytes = bytesOf(await sign(UNEVEN_CARD as any));
    const result = passed(verify(bytes, await loadSigned(policyDocument(keys))));
    expect([result.rule, result.card]).toEqual(['pruned', JSON.parse(canonicalizeAgentCard(UNEVEN_CARD as any))]);
  });

  test('a card signed here verifies in the SDK, and under each rule alone', async () => {
    const { bytes, rules } = await signAgentCard(UNEVEN_CARD, { key: privateKey, kid: 'agent', algorithm });
    await expect(verifyAgentCardSignature(async () => publicKey)(json(bytes))).resolves.toBeUndefined();
    expect(rules).toEqual(['pruned', 'spec', 'served']);
    for (const rule of rules) {
      const policy = await loadSigned(policyDocument(keys, { allowed_payload_rules: [rule] }));
      expect(verify(bytes, policy)).toMatchObject({ rule, route: { signature_count: 3 } });
    }
  });
});

describe('signAgentCard', async () => {
  const policy = await policyWith();

  test('signs once when the rules agree, and replaces the signatures of a rewritten card', async () => {
    const first = json((await signAgentCard(bytesOf(CARD), signing)).bytes);
    const rewritten = { ...first, supportedInterfaces: [{ ...RPC, url: 'https://tides.example/gateway' }] };
    const { route } = passed(verify((await signAgentCard(rewritten, signing)).bytes, policy));
    expect([route.signature_count, route.selected_interface.url]).toEqual([1, 'https://tides.example/gateway']);
  });

  test('keeps signatures for a rotation, up to the cap', async () => {
    const next = { key: rsa.privateKey, kid: 'next', keepSignatures: true };
    const { bytes } = await signAgentCard((await signAgentCard(CARD, signing)).bytes, next);
    expect(verify(bytes, policy)).toMatchObject({ kid: 'agent' });
    expect(verify(bytes, await loadSigned(policyDocument({ next: keyTerms(rsa.publicKey) })))).toMatchObject({
      kid: 'next',
    });
    await expect(signAgentCard({ ...CARD, signatures: Array(12).fill({}) }, next)).rejects.toThrow(/more than 12/);
  });

  test('withholds a pruned signature that drops a security field, unless asked', async () => {
    const safe = await signAgentCard(GUARDED_CARD, signing);
    expect(safe.withheld).toEqual(['pruned']);
    const stripped = bytesOf({ ...GUARDED_CARD_PRUNED, signatures: json(safe.bytes).signatures });
    expect(reasonOf(verify(stripped, policy))).toBe('card_signature_invalid');

    const { bytes } = await signAgentCard(GUARDED_CARD, { ...signing, allowPrunedSecurity: true });
    await expect(verifyAgentCardSignature(async () => agentKey.publicKey)(json(bytes))).resolves.toBeUndefined();
    expect(passed(verify(bytes, policy)).authentication).toEqual(GUARDED_AUTHENTICATION);
  });

  test.each([
    [[], { ...CARD, securitySchemes: {}, securityRequirements: [] }],
    [[], { ...CARD, securityRequirements: [{ schemes: { oauth: { list: ['read'] } } }] }],
    [['pruned'], { ...CARD, skills: [{ ...CARD.skills[0], securityRequirements: [{ schemes: { token: {} } }] }] }],
    [
      ['pruned', 'spec'],
      { ...CARD, securitySchemes: { token: { scheme: { $case: 'mtlsSecurityScheme', value: {} } } } },
    ],
    [['pruned', 'spec'], { ...CARD, security: [{ token: [] }] }],
    [['pruned', 'spec'], LEGACY_CARD],
  ])('withholds %j (%#)', async (withheld, card) => {
    const signed = await signAgentCard(card, signing);
    expect(signed.withheld).toEqual(withheld);
    passed(verify(signed.bytes, policy));
  });

  test('takes a Signer, whatever the length of its DER integers', async () => {
    const signer = await openSigner(generateKeyPair().privatePem);
    const signerPolicy = await loadSigned(policyDocument({ agent: keyTerms(signer.publicKey) }));
    // About one signature in 128 has a scalar that starts with a zero byte.
    for (let round = 0; round < 600; round++) {
      passed(verify((await signAgentCard(CARD, { key: signer, kid: 'agent' })).bytes, signerPolicy));
    }
  });

  test('refuses a key that does not suit', async () => {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-384' });
    await expect(signAgentCard(CARD, { key: privateKey, kid: 'a' })).rejects.toThrow(/P-256/);
    await expect(signAgentCard(CARD, { ...signing, algorithm: 'EdDSA' })).rejects.toThrow(/P-256/);
    const broken = { publicKey: agentKey.publicKey, sign: () => Buffer.alloc(70) };
    await expect(signAgentCard(CARD, { key: broken, kid: 'a' })).rejects.toMatchObject({ code: 'signer_failed' });
  });
});

function arbitrary(shape: Shape): fc.Arbitrary<unknown> {
  const key = fc.constantFrom('a', 'b', 'é', '😀', '', '1');
  if (shape.kind === 'list') return fc.array(arbitrary(shape.item), { maxLength: 2 });
  if (shape.kind === 'map') return fc.dictionary(key, arbitrary(shape.item), { maxKeys: 2 });
  if (shape.kind === 'message') {
    const members = [...new Set(shape.fields.values())].map((field) => {
      const spellings = [...shape.fields].filter(([, other]) => other === field).map(([spelling]) => spelling);
      return fc.tuple(fc.constantFrom(...spellings, 'unknown'), fc.option(arbitrary(field.shape)));
    });
    const entries = shape.oneOf ? fc.tuple(fc.oneof(...members)) : fc.tuple(...members);
    return entries.map((pairs) => Object.fromEntries(pairs));
  }
  if (shape.kind === 'struct') {
    const leaf = fc.constantFrom('', null, 0, 1.5e-7, false, 'x');
    return fc.dictionary(key, fc.oneof(leaf, fc.array(leaf), fc.dictionary(key, fc.array(leaf, { maxLength: 1 }))));
  }
  return shape.kind === 'boolean' ? fc.boolean() : fc.constantFrom('', 'x', 'ü\n');
}

test("`pruned` is the SDK's payload for any well-typed card", () => {
  const property = fc.property(arbitrary(CARD_SHAPE), (card) => {
    const bytes = bytesOf(card);
    expect(new ServedCard(bytes).payload('pruned').toString()).toBe(canonicalizeAgentCard(json(bytes)));
  });
  fc.assert(property, { seed: 8785, numRuns: 1000 });
});
