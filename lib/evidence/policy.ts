import { AirlockError } from '../json/error.js';
import { sha256 } from '../json/index.js';
import { signatureIn } from './bundle.js';
import type { Document } from './document.js';
import { Keyring, readPublicKey } from './keys.js';

export interface PolicySource {
  readonly policy: Uint8Array;
  readonly bundle: Uint8Array;
  /** An SPKI PEM, or all the keys that may sign policies. */
  readonly publicKey: string | Uint8Array | Keyring;
  /** The hex SHA-256 of the policy's exact bytes. Without a pin, every policy ever signed would do. */
  readonly sha256: string;
}

export interface SignedPolicy<T> {
  readonly value: T;
  readonly sha256: string;
  readonly payload: Buffer;
  readonly bundle: Buffer;
}

/**
 * Checks the pin, the signature and the schema, in that order. Throws AirlockError `invalid_argument`,
 * `policy_digest_mismatch`, `invalid_bundle`, `invalid_key`, `unsupported_key`, `policy_signature_invalid` or
 * `invalid_document`.
 */
export function openSignedPolicy<T>(document: Document<T>, source: PolicySource): SignedPolicy<T> {
  if (!(source.policy instanceof Uint8Array && source.bundle instanceof Uint8Array)) {
    throw new AirlockError('invalid_argument', 'A policy and its bundle must be given as bytes');
  }
  const pin = String(source.sha256).trim().toLowerCase();
  if (!/^[0-9a-f]{64}$/.test(pin)) {
    throw new AirlockError('invalid_argument', 'A policy must be pinned by its SHA-256, as 64 hexadecimal digits');
  }
  // Copies, so that what is kept as evidence is what was verified.
  const payload = Buffer.from(source.policy);
  const bundle = Buffer.from(source.bundle);

  const digest = sha256(payload);
  if (digest !== pin) {
    throw new AirlockError(
      'policy_digest_mismatch',
      `The policy's SHA-256 is ${digest}, not the pinned ${pin}. The pin covers the exact bytes, line endings included`,
    );
  }
  const signature = signatureIn(bundle);
  if (signature === undefined) throw new AirlockError('invalid_bundle', "The policy's bundle is not a cosign bundle");
  const { publicKey } = source;
  const keyring = publicKey instanceof Keyring ? publicKey : new Keyring([readPublicKey(publicKey)]);
  if (keyring.verify(payload, signature) === undefined) {
    throw new AirlockError('policy_signature_invalid', "No trusted key signed the policy's exact bytes");
  }
  return { value: document.read(payload), sha256: digest, payload, bundle };
}
