import type { KeyObject } from 'node:crypto';
import { type Static, Type } from '@sinclair/typebox';
import { Digest, defineDocument, Timestamp } from '../evidence/document.js';
import { CLOCK_SKEW_MS, parseTime } from '../evidence/time.js';
import { sha256 } from '../json/index.js';
import { checkRollback, type Mark } from './mark.js';
import { isStrongKey, verifySignature } from './pki/algorithms.js';
import { type CheckDenial, deny } from './reasons.js';
import { Exact, Positive, Text, unreadable } from './schema.js';
import { httpsUrl } from './url.js';

export const ANS_NAME: RegExp = /^[a-z0-9][a-z0-9.-]{1,126}$/;

const Envelope = defineDocument(Exact({ data: Type.String(), signature_b64: Text, key_id: Text }));

const RecordSchema = Exact({
  ans_name: Text,
  agent_id: Text,
  endpoint: Text,
  protocol_version: Text,
  capability_manifest_sha256: Digest,
  ttl_seconds: Positive(),
  issued_at: Timestamp,
  expires_at: Timestamp,
});
const RecordDocument = defineDocument(RecordSchema);

export type NameRecord = Readonly<Static<typeof RecordSchema>>;

export interface NameRecordOptions {
  readonly name: string;
  /** The registry's RSA public keys, by key id. */
  readonly keys: ReadonlyMap<string, KeyObject>;
  readonly maxTtlSeconds: number;
  /** The `mark` of the newest record seen for this name, to refuse an older one. */
  readonly seen?: Mark | undefined;
  /** Epoch milliseconds. */
  readonly now?: number;
}

export interface VerifiedNameRecord {
  readonly outcome: 'PASS';
  readonly record: NameRecord;
  /** Epoch milliseconds: the end of the TTL or the signed expiry, whichever is first. */
  readonly expiresAt: number;
  readonly mark: Mark;
}

function signedData(bytes: Uint8Array, keys: NameRecordOptions['keys']): Buffer | CheckDenial {
  let envelope: ReturnType<typeof Envelope.read>;
  try {
    envelope = Envelope.read(bytes);
  } catch (error) {
    return unreadable('name_envelope_invalid', error);
  }
  const signature = Buffer.from(envelope.signature_b64, 'base64');
  // Buffer.from skips what is not base64.
  if (signature.toString('base64') !== envelope.signature_b64) return deny('name_envelope_invalid');
  const key = keys.get(envelope.key_id);
  if (key === undefined) return deny('name_key_unknown');
  if (!isRegistryKey(key)) return deny('name_key_refused');
  const data = Buffer.from(envelope.data);
  const isSigned = verifySignature({ scheme: 'rsa-pss', hash: 'sha256' }, data, signature, key);
  return isSigned ? data : deny('name_signature_invalid');
}

export function isRegistryKey(key: KeyObject): boolean {
  return isStrongKey(key) && key.asymmetricKeyType?.startsWith('rsa') === true;
}

/** Canonical: the URL parser changes nothing in it, unless to drop the default port. */
function isCanonicalEndpoint(text: string): boolean {
  return !text.includes('?') && httpsUrl(text)?.href === text.replace(/^(https:\/\/[^/]+):443\//, '$1/');
}

function checkRecord(data: Buffer, options: NameRecordOptions): VerifiedNameRecord | CheckDenial {
  const { name, maxTtlSeconds, seen, now = Date.now() } = options;
  const record = Object.freeze(RecordDocument.read(data));
  const issuedAt = parseTime(record.issued_at);
  const signedExpiry = parseTime(record.expires_at);
  if (record.ans_name !== name) return deny('name_mismatch');
  if (!isCanonicalEndpoint(record.endpoint)) return deny('name_endpoint_invalid');
  if (!(record.ttl_seconds <= maxTtlSeconds)) return deny('name_ttl_too_long');
  if (signedExpiry <= issuedAt) return deny('name_record_invalid', 'The name record expires before it was issued.');
  if (issuedAt > now + CLOCK_SKEW_MS) return deny('name_record_not_yet_valid');
  if (!(now < signedExpiry)) return deny('name_record_expired');
  const series = sha256(Buffer.from(name));
  const mark: Mark = { kind: 'name_record', series, version: `${issuedAt}`, sha256: sha256(data) };
  const expiresAt = Math.min(now + record.ttl_seconds * 1000, signedExpiry);
  return checkRollback(mark, seen) ?? { outcome: 'PASS', record, expiresAt, mark };
}

/** Verifies a registry's response: an envelope whose `data` is a record, signed with RSA-PSS over SHA-256. */
export function verifyNameRecord(bytes: Uint8Array, options: NameRecordOptions): VerifiedNameRecord | CheckDenial {
  if (!ANS_NAME.test(options.name)) return deny('name_invalid');
  const data = signedData(bytes, options.keys);
  if (!Buffer.isBuffer(data)) return data;
  try {
    return checkRecord(data, options);
  } catch (error) {
    return unreadable('name_record_invalid', error);
  }
}
