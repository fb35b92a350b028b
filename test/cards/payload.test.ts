import { sign, verify as verifyInNode } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { derToJws, jwsToDer } from '../../lib/discovery/card/ecdsa.js';
import { PAYLOAD_RULES, ServedCard } from '../../lib/discovery/card/served-card.js';
import { canonicalizeValue } from '../../lib/json/index.js';
import { agentKey, bytesOf, CARD, jws, passed, policyWith, reasonOf, served, verify } from './support.js';

const LONG_CARD = { ...CARD, description: 'Reports tides. '.repeat(100) };

test('a payload cut from the bytes is the canonical form of its projection', () => {
  const signatures = [jws(CARD)];
  const decoy = fc.constantFrom({ signatures }, { a: 1, signatures }, { 'x"signatures': signatures }, { a: '' });
  const params = fc.oneof(decoy, fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })));
  const extra = fc.constantFrom(
    {},
    { icon_url: 'x' },
    { iconUrl: '' },
    { a: { b: 1, signatures } },
    { z: { signatures } },
  );
  fc.assert(
    fc.property(params, extra, fc.boolean(), (params, extra, indented) => {
      const value = { signatures, ...LONG_CARD, capabilities: { extensions: [{ uri: 'u', params }] }, ...extra };
      const card = new ServedCard(Buffer.from(JSON.stringify(value, null, indented ? 2 : 0)));
      for (const rule of PAYLOAD_RULES) {
        expect(`${card.payload(rule)}`).toBe(`${canonicalizeValue(card.projection(rule).value)}`);
      }
    }),
    { seed: 3, numRuns: 300 },
  );
});

test('a long card verifies, in shared memory too, and not once it is changed', async () => {
  const policy = await policyWith();
  const bytes = served(LONG_CARD);
  const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
  shared.set(bytes);
  expect(passed(verify(shared, policy)).card).toEqual(LONG_CARD);
  expect(reasonOf(verify(served({ ...LONG_CARD, name: 'Other' }, LONG_CARD), policy))).toBe('card_signature_invalid');
});

test("the two forms of an ECDSA signature are Node's, short integers included", () => {
  const { privateKey, publicKey } = agentKey;
  const input = Buffer.from('tides');
  for (let short = 0; short < 4; ) {
    const der = sign('sha256', input, privateKey);
    const wide = derToJws(der);
    expect(jwsToDer(wide)?.equals(der)).toBe(true);
    if (wide[0] !== 0 && wide[32] !== 0) continue;
    short++;
    expect(verifyInNode('sha256', input, { key: publicKey, dsaEncoding: 'ieee-p1363' }, wide)).toBe(true);
  }
});

test('a signature of zeros, of ones or of the wrong width is invalid', async () => {
  const policy = await policyWith();
  const good = Buffer.from(jws(CARD).signature, 'base64url');
  const wrong = [
    Buffer.alloc(64),
    Buffer.alloc(64, 255),
    good.subarray(1),
    Buffer.concat([good, good]),
    jwsToDer(good)!,
  ];
  for (const signature of wrong) {
    const signatures = [{ ...jws(CARD), signature: signature.toString('base64url') }];
    expect(reasonOf(verify(bytesOf({ ...CARD, signatures }), policy))).toBe('card_signature_invalid');
  }
});
