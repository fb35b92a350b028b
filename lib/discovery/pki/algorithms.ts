import { constants, type KeyObject, verify } from 'node:crypto';
import type { AlgorithmIdentifier } from '@peculiar/asn1-x509';
import { decode } from './asn1.js';
import { DerCursor, EXPLICIT_0, SEQUENCE } from './der.js';

export interface SignatureAlgorithm {
  readonly scheme: 'rsa' | 'rsa-pss' | 'ec' | 'ed25519' | 'ed448';
  readonly hash: string | null;
}

const RSA_PSS = '1.2.840.113549.1.1.10';
const ALGORITHMS: Readonly<Record<string, SignatureAlgorithm>> = {
  '1.2.840.113549.1.1.11': { scheme: 'rsa', hash: 'sha256' },
  '1.2.840.113549.1.1.12': { scheme: 'rsa', hash: 'sha384' },
  '1.2.840.113549.1.1.13': { scheme: 'rsa', hash: 'sha512' },
  '1.2.840.10045.4.3.2': { scheme: 'ec', hash: 'sha256' },
  '1.2.840.10045.4.3.3': { scheme: 'ec', hash: 'sha384' },
  '1.2.840.10045.4.3.4': { scheme: 'ec', hash: 'sha512' },
  '1.3.101.112': { scheme: 'ed25519', hash: null },
  '1.3.101.113': { scheme: 'ed448', hash: null },
};
const PSS_HASHES: Readonly<Record<string, string>> = {
  '2.16.840.1.101.3.4.2.1': 'sha256',
  '2.16.840.1.101.3.4.2.2': 'sha384',
  '2.16.840.1.101.3.4.2.3': 'sha512',
};
const CURVES = ['prime256v1', 'secp384r1', 'secp521r1'];
const MIN_RSA_BITS = 2048;

/** Undefined for an algorithm that is weak or unknown. */
export function signatureAlgorithm({ algorithm, parameters }: AlgorithmIdentifier): SignatureAlgorithm | undefined {
  if (algorithm !== RSA_PSS) return ALGORITHMS[algorithm];
  if (!parameters) return undefined;
  const der = new DerCursor(Buffer.from(parameters));
  const end = der.enter(SEQUENCE, der.bytes.length);
  // Without this field the hash is SHA-1.
  if (der.peek(end) !== EXPLICIT_0) return undefined;
  const hash = PSS_HASHES[decode('AlgorithmIdentifier', der.take(SEQUENCE, der.enter(EXPLICIT_0, end))).algorithm];
  return hash === undefined ? undefined : { scheme: 'rsa-pss', hash };
}

export function isStrongKey({ asymmetricKeyType: type, asymmetricKeyDetails: details }: KeyObject): boolean {
  if (type === 'rsa' || type === 'rsa-pss') return (details?.modulusLength ?? 0) >= MIN_RSA_BITS;
  if (type === 'ec') return CURVES.includes(details?.namedCurve ?? '');
  return type === 'ed25519' || type === 'ed448';
}

export function verifySignature(
  { scheme, hash }: SignatureAlgorithm,
  data: Uint8Array,
  signature: Uint8Array,
  key: KeyObject,
): boolean {
  const pss = scheme === 'rsa-pss';
  if (key.asymmetricKeyType !== scheme && !(pss && key.asymmetricKeyType === 'rsa')) return false;
  const padding = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: constants.RSA_PSS_SALTLEN_AUTO };
  try {
    return verify(hash, data, pss ? { key, ...padding } : key, signature);
  } catch {
    // OpenSSL throws, rather than answers, for a key restricted to other parameters.
    return false;
  }
}
