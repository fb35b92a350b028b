import { type KeyObject, verify } from 'node:crypto';
import { AirlockError } from '../json/error.js';

type HashName = 'sha256' | 'sha384' | 'sha512';

const CURVE_HASHES: Readonly<Record<string, HashName>> = {
  prime256v1: 'sha256',
  secp384r1: 'sha384',
  secp521r1: 'sha512',
};
const MIN_RSA_BITS = 2048;

/** The hash that cosign pairs with a key, or null for Ed25519. It depends on the key alone, never on a bundle. */
export function hashFor(key: KeyObject): HashName | null {
  const { asymmetricKeyType: type, asymmetricKeyDetails: details } = key;
  if (type === 'ed25519') return null;
  if (type === 'rsa' && (details?.modulusLength ?? 0) >= MIN_RSA_BITS) return 'sha256';
  const hash = type === 'ec' ? CURVE_HASHES[details?.namedCurve ?? ''] : undefined;
  if (hash !== undefined) return hash;
  throw new AirlockError(
    'unsupported_key',
    `A key must be ECDSA P-256, P-384 or P-521, Ed25519, or RSA of ${MIN_RSA_BITS} bits or more`,
  );
}

/** ECDSA signatures are DER, and RSA ones PKCS#1 v1.5. */
export function isSignedBy(publicKey: KeyObject, payload: Uint8Array, signature: Uint8Array): boolean {
  return verify(hashFor(publicKey), payload, publicKey, signature);
}
