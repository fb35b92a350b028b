import { constants, createVerify, type KeyObject, type SigningOptions, verify } from 'node:crypto';
import { jwsToDer } from './ecdsa.js';
import type { CardAlgorithm } from './types.js';

const MIN_RSA_BITS = 2048;

interface JwsAlgorithm {
  readonly hash: 'sha256' | null;
  readonly options: SigningOptions;
}

/** RFC 7518 and RFC 8037. No shared-secret algorithm is here, so a public key can never serve as an HMAC key. */
export const JWS_ALGORITHMS: Readonly<Record<CardAlgorithm, JwsAlgorithm>> = {
  ES256: { hash: 'sha256', options: { dsaEncoding: 'ieee-p1363' } },
  RS256: { hash: 'sha256', options: { padding: constants.RSA_PKCS1_PADDING } },
  PS256: { hash: 'sha256', options: { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 } },
  EdDSA: { hash: null, options: {} },
};

/** The algorithms that a key is fit for, the usual one first. */
export function algorithmsFor(key: KeyObject): CardAlgorithm[] {
  const { namedCurve, modulusLength = 0 } = key.asymmetricKeyDetails ?? {};
  if (key.asymmetricKeyType === 'ed25519') return ['EdDSA'];
  if (key.asymmetricKeyType === 'rsa' && modulusLength >= MIN_RSA_BITS) return ['RS256', 'PS256'];
  return namedCurve === 'prime256v1' ? ['ES256'] : [];
}

export function signingInput(encodedHeader: string, payload: Buffer): Buffer {
  return Buffer.from(`${encodedHeader}.${payload.toString('base64url')}`, 'latin1');
}

export function verifyJws(
  algorithm: CardAlgorithm,
  key: KeyObject,
  { encodedHeader, signature }: { readonly encodedHeader: string; readonly signature: Uint8Array },
  payload: Buffer,
): boolean {
  const { hash, options } = JWS_ALGORITHMS[algorithm];
  if (hash === null) return verify(null, signingInput(encodedHeader, payload), key, signature);
  // In pieces, which saves joining them into a string and then a Buffer.
  const verifier = createVerify(hash).update(`${encodedHeader}.`, 'latin1');
  verifier.update(payload.toString('base64url'), 'latin1');
  if (algorithm !== 'ES256') return verifier.verify({ key, ...options }, signature);
  const der = jwsToDer(signature);
  return der !== undefined && verifier.verify(key, der);
}
