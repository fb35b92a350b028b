// Cosign's bundles for a blob signed with a key. Both forms are read, and v0.3 is written.
import { hash } from 'node:crypto';
import { AirlockError, parse } from '../json/index.js';
import { isJsonObject, type JsonValue } from '../json/value.js';
import { hashFor } from './algorithm.js';
import { type Keyring, keyId, type Signer, signChecked } from './keys.js';

const MEDIA_TYPE = 'application/vnd.dev.sigstore.bundle.v0.3+json';
const DIGEST_NAMES = { sha256: 'SHA2_256', sha384: 'SHA2_384', sha512: 'SHA2_512' } as const;

/** Room for a transparency log entry and a certificate chain, which are ignored. */
export const MAX_BUNDLE_BYTES: number = 1024 * 1024;

/** Signs the exact bytes. Throws AirlockError `signer_failed`. */
export async function signBlob(
  payload: Uint8Array,
  signer: Signer,
  options: { readonly timeoutMs?: number | undefined } = {},
): Promise<Buffer> {
  const hint = Buffer.from(keyId(signer.publicKey), 'hex').toString('base64');
  const hashName = hashFor(signer.publicKey) ?? 'sha256';
  const signature = await signChecked(signer, payload, options.timeoutMs);
  const bundle = {
    mediaType: MEDIA_TYPE,
    messageSignature: {
      messageDigest: { algorithm: DIGEST_NAMES[hashName], digest: hash(hashName, payload, 'base64') },
      signature: Buffer.from(signature).toString('base64'),
    },
    verificationMaterial: { publicKey: { hint } },
  };
  return Buffer.from(JSON.stringify(bundle));
}

function encodedSignature(bundle: JsonValue): JsonValue | undefined {
  if (!isJsonObject(bundle)) return undefined;
  if (bundle.mediaType === undefined) return bundle.base64Signature;
  const isKnown = bundle.mediaType === MEDIA_TYPE && bundle.base64Signature === undefined;
  return isKnown && isJsonObject(bundle.messageSignature) ? bundle.messageSignature.signature : undefined;
}

/** The signature in a bundle, or undefined if the bytes are no bundle of a signed blob. */
export function signatureIn(bundle: Uint8Array): Buffer | undefined {
  let encoded: JsonValue | undefined;
  try {
    encoded = encodedSignature(parse(bundle, { maxBytes: MAX_BUNDLE_BYTES, maxDepth: 16 }));
  } catch (error) {
    // A missing addon is no verdict on the bundle.
    if (error instanceof AirlockError && error.path === undefined) throw error;
    return undefined;
  }
  if (typeof encoded !== 'string') return undefined;
  // Buffer.from skips what is not base64.
  const signature = Buffer.from(encoded, 'base64');
  return signature.toString('base64') === encoded ? signature : undefined;
}

/**
 * The id of the key that signed these exact bytes, or undefined. A bundle's key hint and digest are unsigned, so they
 * are ignored. One signature has many valid bundles: never use a bundle as a replay key.
 */
export function verifyBlob(payload: Uint8Array, bundle: Uint8Array, keyring: Keyring): string | undefined {
  const signature = signatureIn(bundle);
  return signature === undefined ? undefined : keyring.verify(payload, signature);
}
