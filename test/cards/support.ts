import { generateKeyPairSync, type KeyObject, sign } from 'node:crypto';
import { expect } from 'vitest';
import { type CardPolicy, type VerifiedCard, verifyAgentCard } from '../../lib/discovery/card/index.js';
import { canonicalizeValue } from '../../lib/json/index.js';
import { CARD_URL, keyTerms, loadSigned, policyDocument } from './fixtures.js';

export * from './fixtures.js';

export const agentKey = generateKeyPairSync('ec', { namedCurve: 'P-256' });

export const bytesOf = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));

/** Signs exactly the given payload, whatever rule it follows, without the package's own signer. */
export function jws(payload: unknown, header: object = {}, key: KeyObject = agentKey.privateKey) {
  const encoded = bytesOf({ alg: 'ES256', typ: 'JOSE', kid: 'agent', ...header }).toString('base64url');
  const signed = Buffer.isBuffer(payload) ? payload : canonicalizeValue(payload as any);
  const input = Buffer.from(`${encoded}.${signed.toString('base64url')}`);
  const signature = sign('sha256', input, { key, dsaEncoding: 'ieee-p1363' }).toString('base64url');
  return { protected: encoded, signature };
}

/** A card served with a signature over `payload`. */
export const served = (card: object, payload: object = card): Buffer =>
  bytesOf({ ...card, signatures: [jws(payload)] });

export function policyWith(route: object = {}, fields: object = {}): Promise<CardPolicy> {
  return loadSigned({ ...policyDocument({ agent: keyTerms(agentKey.publicKey) }, route), ...fields });
}

export function verify(bytes: Uint8Array, policy: CardPolicy, options: object = {}) {
  return verifyAgentCard(bytes, { policy, cardUrl: CARD_URL, bindings: ['JSONRPC'], ...options });
}

export function passed(result: ReturnType<typeof verify>): VerifiedCard {
  expect(result).toMatchObject({ outcome: 'PASS' });
  return result as VerifiedCard;
}

export const reasonOf = (result: { outcome: string; reason?: string }): string => result.reason ?? result.outcome;
