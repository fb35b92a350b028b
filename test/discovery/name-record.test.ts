import { generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { verifyNameRecord } from '../../lib/discovery/index.js';
import { bytesOf, envelope, NAME, nameRecord, reasonOf, registryKey, secondsFromNow } from './support.js';

const verify = (response: object, options: object = {}): any =>
  verifyNameRecord(bytesOf(response), {
    name: NAME,
    keys: new Map([['ans-1', registryKey.publicKey]]),
    maxTtlSeconds: 3600,
    ...options,
  });

test.each<[object, string]>([
  [{}, 'PASS'],
  [{ issued_at: secondsFromNow(20) }, 'PASS'],
  [{ issued_at: '2020-01-01T00:00:00.123456+05:30' }, 'PASS'],
  [{ endpoint: 'https://tides.example:443/rpc' }, 'PASS'],
  [{ endpoint: 'https://tides.example:8443/' }, 'PASS'],
  [{ ans_name: 'other.example' }, 'name_mismatch'],
  [{ ttl_seconds: true }, 'name_record_invalid'],
  [{ ttl_seconds: '60' }, 'name_record_invalid'],
  [{ ttl_seconds: 0 }, 'name_record_invalid'],
  [{ ttl_seconds: 3601 }, 'name_ttl_too_long'],
  [{ issued_at: 'yesterday' }, 'name_record_invalid'],
  [{ issued_at: '2020-02-30T00:00:00Z' }, 'name_record_invalid'],
  [{ expires_at: '2100-01-01T00:00:00' }, 'name_record_invalid'],
  [{ issued_at: secondsFromNow(600) }, 'name_record_not_yet_valid'],
  [{ expires_at: secondsFromNow(-1) }, 'name_record_expired'],
  [{ capability_manifest_sha256: 'A'.repeat(64) }, 'name_record_invalid'],
  [{ agent_id: undefined }, 'name_record_invalid'],
])('%j gives %s', (fields, expected) => {
  expect(reasonOf(verify(envelope(nameRecord(fields))))).toBe(expected);
});

test.each([
  'http://tides.example/rpc',
  'https://tides.example',
  'https://Tides.example/rpc',
  'https://tides.example/a/../rpc',
  'https://tides.example\\@other.example/',
  'https://tides.example:99999/rpc',
  'https://user@tides.example/rpc',
  'https://tides.example/rpc?',
  'https://tides.example/rpc#a',
  'https://0x7f.1/rpc',
])('refuses the endpoint %s', (endpoint) => {
  expect(reasonOf(verify(envelope(nameRecord({ endpoint }))))).toBe('name_endpoint_invalid');
});

test('checks the envelope, the key and the signature, with any salt length', () => {
  const good = envelope(nameRecord());
  const weak = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const weaklySigned = envelope(nameRecord(), { key: weak.privateKey });
  expect(reasonOf(verify(envelope(nameRecord(), { saltLength: 32 })))).toBe('PASS');
  expect(reasonOf(verify({ ...good, data: `${good.data} ` }))).toBe('name_signature_invalid');
  expect(reasonOf(verify({ ...good, key_id: 'constructor' }))).toBe('name_key_unknown');
  expect(reasonOf(verify({ ...good, signature_b64: `!${good.signature_b64}` }))).toBe('name_envelope_invalid');
  expect(reasonOf(verify(Buffer.from('[')))).toBe('name_envelope_invalid');
  expect(reasonOf(verify(weaklySigned, { keys: new Map([['ans-1', weak.publicKey]]) }))).toBe('name_key_refused');
  expect(reasonOf(verify(good, { name: '../admin' }))).toBe('name_invalid');
});

test('refuses a duplicate or unknown key without quoting it', () => {
  const duplicate = JSON.stringify(nameRecord()).replace('{', '{"SECRET":1,"SECRET":2,');
  for (const record of [duplicate, nameRecord({ SECRET: 'SECRET' })]) {
    const result = verify(envelope(record));
    expect(result.reason).toBe('name_record_invalid');
    expect(result.detail).not.toContain('SECRET');
  }
});

test('holds until the TTL or the signed expiry, whichever is first', () => {
  const now = Date.now();
  expect(verify(envelope(nameRecord()), { now }).expiresAt).toBe(now + 600_000);
  const expires_at = new Date(now + 5000).toISOString();
  expect(verify(envelope(nameRecord({ expires_at })), { now }).expiresAt).toBe(now + 5000);
});

test('refuses an older record, and another of the same age, but not one signed anew', () => {
  const record = nameRecord();
  const seen = verify(envelope(record)).mark;
  expect(reasonOf(verify(envelope(record), { seen }))).toBe('PASS');
  expect(reasonOf(verify(envelope({ ...record, issued_at: secondsFromNow(-120) }), { seen }))).toBe(
    'name_record_rollback',
  );
  expect(reasonOf(verify(envelope({ ...record, ttl_seconds: 1 }), { seen }))).toBe('name_record_conflict');
});
