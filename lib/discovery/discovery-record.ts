import type { KeyObject } from 'node:crypto';
import { type Static, Type } from '@sinclair/typebox';
import { verifyBlob } from '../evidence/bundle.js';
import { Digest, defineDocument, Timestamp } from '../evidence/document.js';
import { Keyring, keyId } from '../evidence/keys.js';
import { CLOCK_SKEW_MS, parseTime } from '../evidence/time.js';
import { sha256 } from '../json/index.js';
import type { ManifestPolicy } from './manifest-policy.js';
import { checkRollback, type Mark } from './mark.js';
import { type CheckDenial, deny } from './reasons.js';
import { Exact, Text, unreadable } from './schema.js';
import { httpsUrl } from './url.js';

const RecordSchema = Exact({
  schema_version: Type.Literal('aidefend.discovery-record.v1'),
  record_id: Text,
  record_version: Type.Union([
    Type.Integer({ minimum: 0, maximum: Number.MAX_SAFE_INTEGER }),
    Type.String({ pattern: '^[0-9]{1,20}$' }),
  ]),
  registry_id: Text,
  agent_id: Text,
  endpoint: Text,
  capability_manifest_sha256: Digest,
  capability_manifest_version: Type.Union([Text, Type.Integer()]),
  policy_version: Text,
  issued_at: Timestamp,
  expires_at: Timestamp,
  signing_key_id: Text,
});
const RecordDocument = defineDocument(RecordSchema);

export type DiscoveryRecord = Readonly<Static<typeof RecordSchema>>;

export interface DiscoveryRecordOptions {
  /** The cosign bundle of the record. */
  readonly bundle: Uint8Array;
  readonly policy: ManifestPolicy;
  /** The registry's public keys, by `signing_key_id`. */
  readonly keys: ReadonlyMap<string, KeyObject>;
  readonly agentId: string;
  readonly endpoint: string;
  /** The `mark` of the newest record seen for this agent, to refuse an older one. */
  readonly seen?: Mark | undefined;
  /** Epoch milliseconds. */
  readonly now?: number;
}

export interface VerifiedDiscoveryRecord {
  readonly outcome: 'PASS';
  readonly record: DiscoveryRecord;
  readonly expiresAt: number;
  readonly mark: Mark;
}

// Above any time in milliseconds. Records are ordered by version and then by time, since a renewal may keep its version.
const VERSION_STEP = 10n ** 15n;

function checkBinding(
  record: DiscoveryRecord,
  signedBy: string,
  options: DiscoveryRecordOptions,
): CheckDenial | undefined {
  const namedKey = options.keys.get(record.signing_key_id);
  if (namedKey === undefined || keyId(namedKey) !== signedBy) return deny('record_key_mismatch');
  if (record.registry_id !== options.policy.value.registry_id) return deny('record_registry_mismatch');
  if (record.policy_version !== options.policy.value.policy_version) return deny('record_policy_mismatch');
  if (record.agent_id !== options.agentId) return deny('record_agent_mismatch');
  const endpoint = httpsUrl(record.endpoint);
  if (endpoint === undefined) return deny('record_endpoint_invalid');
  return endpoint.href === httpsUrl(options.endpoint)?.href ? undefined : deny('record_endpoint_mismatch');
}

function checkValidity(
  record: DiscoveryRecord,
  digest: string,
  { policy, seen, now = Date.now() }: DiscoveryRecordOptions,
): VerifiedDiscoveryRecord | CheckDenial {
  const issuedAt = parseTime(record.issued_at);
  const expiresAt = parseTime(record.expires_at);
  if (expiresAt <= issuedAt) return deny('record_invalid', 'The discovery record expires before it was issued.');
  if (expiresAt - issuedAt > policy.value.maximum_record_seconds * 1000) return deny('record_lifetime_too_long');
  if (issuedAt > now + CLOCK_SKEW_MS) return deny('record_not_yet_valid');
  if (!(now < expiresAt)) return deny('record_expired');
  const series = sha256(Buffer.from(JSON.stringify([record.registry_id, record.agent_id])));
  const version = `${BigInt(record.record_version) * VERSION_STEP + BigInt(issuedAt)}`;
  const mark: Mark = { kind: 'record', series, version, sha256: digest };
  return checkRollback(mark, seen) ?? { outcome: 'PASS', record, expiresAt, mark };
}

/** Verifies the signed record that binds an agent and its endpoint to the digest of one manifest. */
export function verifyDiscoveryRecord(
  bytes: Uint8Array,
  options: DiscoveryRecordOptions,
): VerifiedDiscoveryRecord | CheckDenial {
  if (!(bytes instanceof Uint8Array)) return deny('record_invalid', 'The discovery record must be given as bytes.');
  if (bytes.length > options.policy.value.maximum_record_bytes) return deny('record_too_large');
  const signedBy = verifyBlob(bytes, options.bundle, new Keyring([...options.keys.values()]));
  if (signedBy === undefined) return deny('record_signature_invalid');
  try {
    const record = Object.freeze(RecordDocument.read(bytes));
    return checkBinding(record, signedBy, options) ?? checkValidity(record, sha256(bytes), options);
  } catch (error) {
    return unreadable('record_invalid', error);
  }
}
