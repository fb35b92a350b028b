import { type Static, Type } from '@sinclair/typebox';
import { defineDocument } from '../evidence/document.js';
import { sha256 } from '../json/index.js';
import type { DiscoveryRecord } from './discovery-record.js';
import type { ManifestPolicy } from './manifest-policy.js';
import { type CheckDenial, deny } from './reasons.js';
import { Exact, Text, unreadable } from './schema.js';

export const Claims = Exact({
  capabilities: Type.Array(Text),
  tool_scopes: Type.Array(Text),
  data_scopes: Type.Array(Text),
  network_destinations: Type.Array(Text),
});
type ClaimList = keyof Static<typeof Claims>;
const CLAIM_LISTS = Object.keys(Claims.properties) as ClaimList[];

const ManifestSchema = Exact({
  schema_version: Text,
  agent_id: Text,
  manifest_version: Type.Union([Text, Type.Integer()]),
  ...Claims.properties,
});
const ManifestDocument = defineDocument(ManifestSchema);

export type Manifest = Static<typeof ManifestSchema>;

export interface ManifestOptions {
  /** From `verifyDiscoveryRecord`. */
  readonly record: DiscoveryRecord;
  readonly policy: ManifestPolicy;
  /** All that the agent may claim. Values match exactly, so `*` is no wildcard. A list left out allows nothing. */
  readonly allowed: { readonly [List in ClaimList]?: readonly string[] };
}

export interface VerifiedManifest {
  readonly outcome: 'PASS';
  readonly manifest: Manifest;
}

/** UTF-8 sorts by code point, as the issuers do. JavaScript's own order differs above U+FFFF. */
function isSortedSet(values: readonly string[]): boolean {
  const encoded = values.map((value) => Buffer.from(value));
  return encoded.every((value, at) => at === 0 || Buffer.compare(encoded[at - 1] as Buffer, value) < 0);
}

function checkClaims(manifest: Manifest, allowed: ManifestOptions['allowed']): CheckDenial | undefined {
  for (const list of CLAIM_LISTS) {
    if (!isSortedSet(manifest[list]))
      return deny('manifest_invalid', `${list} is not sorted by code point and unique.`);
    const ceiling = new Set(allowed[list]);
    const excess = manifest[list].findIndex((claim) => !ceiling.has(claim));
    if (excess !== -1) return deny('manifest_over_capable', `${list}[${excess}] is not allowed for this agent.`);
  }
  return undefined;
}

/** Verifies a manifest's exact bytes against a verified record, before parsing them, and then its claims. */
export function verifyManifest(
  bytes: Uint8Array,
  { record, policy, allowed }: ManifestOptions,
): VerifiedManifest | CheckDenial {
  if (!(bytes instanceof Uint8Array)) return deny('manifest_invalid', 'The manifest must be given as bytes.');
  // The `record` of a denial is undefined.
  if (!record) return deny('record_invalid', 'A manifest needs a verified discovery record.');
  if (bytes.length > policy.value.maximum_manifest_bytes) return deny('manifest_too_large');
  if (sha256(bytes) !== record.capability_manifest_sha256) return deny('manifest_digest_mismatch');
  let manifest: Manifest;
  try {
    manifest = ManifestDocument.read(bytes);
  } catch (error) {
    return unreadable('manifest_invalid', error);
  }
  if (manifest.schema_version !== policy.value.required_manifest_schema) return deny('manifest_schema_mismatch');
  if (manifest.agent_id !== record.agent_id) return deny('manifest_agent_mismatch');
  if (manifest.manifest_version !== record.capability_manifest_version) return deny('manifest_version_mismatch');
  return checkClaims(manifest, allowed) ?? { outcome: 'PASS', manifest };
}
