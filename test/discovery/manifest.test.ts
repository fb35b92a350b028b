import { expect, test } from 'vitest';
import { loadManifestPolicy, verifyDiscoveryRecord, verifyManifest } from '../../lib/discovery/index.js';
import { signBlob } from '../../lib/evidence/index.js';
import {
  ALLOWED,
  bytesOf,
  decisionSigner,
  discoveryRecord,
  MANIFEST,
  MANIFEST_POLICY,
  policySigner,
  reasonOf,
  recordSigner,
  secondsFromNow,
  signed,
} from './support.js';

const policy = loadManifestPolicy(await signed(MANIFEST_POLICY));
const keys = new Map([
  ['records-1', recordSigner.publicKey],
  ['records-2', decisionSigner.publicKey],
]);

async function verifyRecord(record: object, options: object = {}, signer = recordSigner): Promise<any> {
  const bundle = await signBlob(bytesOf(record), signer);
  const endpoint = 'https://tides.example/rpc';
  return verifyDiscoveryRecord(bytesOf(record), { bundle, policy, keys, agentId: 'tides', endpoint, ...options });
}

async function verify(manifest: object, allowed: object = ALLOWED, served = manifest): Promise<any> {
  const { record } = await verifyRecord(discoveryRecord({}, manifest));
  return verifyManifest(bytesOf(served), { record, policy, allowed });
}

test.each<[object, string]>([
  [{}, 'PASS'],
  [{ record_version: '5' }, 'PASS'],
  [{ record_version: 'latest' }, 'record_invalid'],
  [{ record_version: -1 }, 'record_invalid'],
  [{ schema_version: 'other' }, 'record_invalid'],
  [{ extra: 1 }, 'record_invalid'],
  [{ record_id: 'x'.repeat(5000) }, 'record_too_large'],
  [{ signing_key_id: 'records-2' }, 'record_key_mismatch'],
  [{ signing_key_id: 'unknown' }, 'record_key_mismatch'],
  [{ registry_id: 'other' }, 'record_registry_mismatch'],
  [{ policy_version: '8' }, 'record_policy_mismatch'],
  [{ agent_id: 'other' }, 'record_agent_mismatch'],
  [{ endpoint: 'http://tides.example/rpc' }, 'record_endpoint_invalid'],
  [{ endpoint: 'https://tides.example/other' }, 'record_endpoint_mismatch'],
  [{ issued_at: secondsFromNow(600) }, 'record_not_yet_valid'],
  [{ expires_at: secondsFromNow(-1) }, 'record_expired'],
  [{ expires_at: secondsFromNow(7200) }, 'record_lifetime_too_long'],
])('record case %# gives its reason', async (fields, expected) => {
  expect(reasonOf(await verifyRecord(discoveryRecord(fields)))).toBe(expected);
});

test('refuses a record from another key, or with a duplicate member', async () => {
  expect(reasonOf(await verifyRecord(discoveryRecord(), {}, policySigner))).toBe('record_signature_invalid');
  const duplicate = JSON.stringify(discoveryRecord()).replace('{', '{"agent_id":"other",');
  expect(reasonOf(await verifyRecord(Buffer.from(duplicate)))).toBe('record_invalid');
});

test('orders records by version, then by time', async () => {
  const record = discoveryRecord();
  const { mark: seen } = await verifyRecord(record);
  const after = async (fields: object) => reasonOf(await verifyRecord({ ...record, ...fields }, { seen }));
  expect(await after({})).toBe('PASS');
  expect(await after({ issued_at: secondsFromNow(0) })).toBe('PASS');
  expect(await after({ record_version: '10', issued_at: secondsFromNow(-120) })).toBe('PASS');
  expect(await after({ record_version: 4, issued_at: secondsFromNow(0) })).toBe('record_rollback');
  expect(await after({ issued_at: secondsFromNow(-120) })).toBe('record_rollback');
  expect(await after({ record_id: 'r-2' })).toBe('record_conflict');
});

test.each<[object, string]>([
  [{}, 'PASS'],
  [{ capabilities: [] }, 'PASS'],
  [{ capabilities: ['*'] }, 'manifest_over_capable'],
  [{ capabilities: ['tides.read', 'tides.write', 'SECRET'].sort() }, 'manifest_over_capable'],
  [{ tool_scopes: ['public'] }, 'manifest_over_capable'],
  [{ network_destinations: ['public'] }, 'manifest_over_capable'],
  [{ capabilities: ['tides.write', 'tides.read'] }, 'manifest_invalid'],
  [{ capabilities: ['tides.read', 'tides.read'] }, 'manifest_invalid'],
  [{ capabilities: [''] }, 'manifest_invalid'],
  [{ SECRET: [] }, 'manifest_invalid'],
  [{ schema_version: 'manifest.v2' }, 'manifest_schema_mismatch'],
  [{ agent_id: 'other' }, 'manifest_agent_mismatch'],
  [{ manifest_version: '3' }, 'manifest_version_mismatch'],
  [{ data_scopes: Array(999).fill('public') }, 'manifest_too_large'],
])('manifest case %# gives its reason, and quotes nothing', async (fields, expected) => {
  const result = await verify({ ...MANIFEST, ...fields });
  expect(reasonOf(result)).toBe(expected);
  expect(JSON.stringify(result)).not.toContain('SECRET');
});

test('compares exact bytes, and refuses a duplicate member in them', async () => {
  const text = JSON.stringify(MANIFEST);
  expect(reasonOf(await verify(MANIFEST, ALLOWED, Buffer.from(`${text}\n`)))).toBe('manifest_digest_mismatch');
  expect(reasonOf(await verify(Buffer.from(text.replace('{', '{"capabilities":["*"],'))))).toBe('manifest_invalid');
  expect(
    reasonOf(await verify(Buffer.from(`\ufeff${JSON.stringify(MANIFEST, null, 2).replaceAll('\n', '\r\n')}`))),
  ).toBe('PASS');
});

test("sorts by code point, which is not JavaScript's order", async () => {
  const capabilities = ['\uff5e', '\u{1f30a}'];
  const allowed = { ...ALLOWED, capabilities };
  expect(reasonOf(await verify({ ...MANIFEST, capabilities }, allowed))).toBe('PASS');
  expect(reasonOf(await verify({ ...MANIFEST, capabilities: capabilities.toSorted() }, allowed))).toBe(
    'manifest_invalid',
  );
});

test('denies, and does not throw, when a piece of the evidence is absent', async () => {
  const { record } = await verifyRecord(discoveryRecord());
  const absent: any = undefined;
  const results = [
    await verifyRecord(discoveryRecord(), { bundle: absent }),
    verifyDiscoveryRecord(absent, { bundle: bytesOf({}), policy, keys, agentId: 'tides', endpoint: record.endpoint }),
    verifyManifest(absent, { record, policy, allowed: ALLOWED }),
    verifyManifest(bytesOf(MANIFEST), { record: absent, policy, allowed: ALLOWED }),
  ];
  expect(results.map(reasonOf)).toEqual([
    'record_signature_invalid',
    'record_invalid',
    'manifest_invalid',
    'record_invalid',
  ]);
});
