import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Type } from '@sinclair/typebox';
import { describe, expect, test } from 'vitest';
import { signBlob } from '../../lib/evidence/bundle.js';
import { defineDocument } from '../../lib/evidence/document.js';
import { readTrustedFile } from '../../lib/evidence/files.js';
import { Keyring, keyId } from '../../lib/evidence/keys.js';
import { openSignedPolicy } from '../../lib/evidence/policy.js';
import { sha256 } from '../../lib/json/index.js';
import { scratchFolder } from '../support/cli.js';
import { newKey, withCode } from './signers.js';

describe('signed policies', async () => {
  const Policy = defineDocument(Type.Object({ limit: Type.Integer() }, { additionalProperties: false }));
  const key = await newKey();
  async function signed(text: string) {
    const policy = Buffer.from(text);
    return { policy, bundle: await signBlob(policy, key.signer), publicKey: key.publicPem, sha256: sha256(policy) };
  }
  const source = await signed('{ "limit": 5 }\r\n');

  test('open with their pin in either case, and keep their own copy of the bytes', () => {
    const policy = Buffer.from(source.policy);
    const opened = openSignedPolicy(Policy, { ...source, policy, sha256: `${source.sha256.toUpperCase()}\n` });
    policy.fill(0);
    expect(opened).toEqual({
      value: { limit: 5 },
      sha256: source.sha256,
      payload: source.policy,
      bundle: source.bundle,
    });
  });

  test.each<[string, string, object]>([
    ['an older signed policy', 'policy_digest_mismatch', { ...(await signed('{"limit":9}')), sha256: source.sha256 }],
    ['no pin', 'invalid_argument', { sha256: undefined }],
    ['a path in place of bytes', 'invalid_argument', { policy: 'policy.json' }],
    ['another key', 'policy_signature_invalid', { publicKey: (await newKey()).publicPem }],
    ['a revoked key', 'policy_signature_invalid', { publicKey: new Keyring([key.publicKey], [keyId(key.publicKey)]) }],
    ['no bundle', 'invalid_bundle', { bundle: source.policy }],
    ['a private key', 'invalid_key', { publicKey: key.privatePem }],
    ['an unknown field', 'invalid_document', await signed('{"limit":5,"limt":6}')],
  ])('%s gives %s', (_, code, change) => {
    expect(() => openSignedPolicy(Policy, { ...source, ...change })).toThrow(expect.objectContaining(withCode(code)));
  });
});

describe.skipIf(process.platform === 'win32')('trusted files', () => {
  function fileWith(mode: number): string {
    const path = join(scratchFolder(), 'file');
    writeFileSync(path, 'content');
    chmodSync(path, mode);
    return path;
  }

  test('a link is followed, and its target is what is checked', () => {
    const path = fileWith(0o440);
    symlinkSync(path, `${path}.link`);
    expect(readTrustedFile(`${path}.link`, { secret: true }).toString()).toBe('content');
    chmodSync(path, 0o666);
    expect(() => readTrustedFile(`${path}.link`)).toThrow(/chmod go-w/);
  });

  test('others may not write any file, nor everyone read a secret', () => {
    for (const mode of [0o664, 0o646]) expect(() => readTrustedFile(fileWith(mode))).toThrow(/written by others/);
    expect(readTrustedFile(fileWith(0o644))).toHaveLength(7);
    expect(() => readTrustedFile(fileWith(0o644), { secret: true })).toThrow(/everyone can read/);
  });

  test.runIf(process.geteuid?.() === 0)("another user's file is refused", () => {
    const path = fileWith(0o600);
    chownSync(path, 4321, 0);
    expect(() => readTrustedFile(path)).toThrow(/belongs to user 4321/);
  });

  test('a missing file, a folder, a pipe and an oversized file are refused at once', () => {
    const folder = scratchFolder();
    execFileSync('mkfifo', [join(folder, 'pipe')]);
    expect(() => readTrustedFile(join(folder, 'none'))).toThrow(/Cannot read .*none/);
    for (const path of [folder, join(folder, 'pipe')])
      expect(() => readTrustedFile(path)).toThrow(/not a regular file/);
    expect(() => readTrustedFile(fileWith(0o600), { maxBytes: 6 })).toThrow(/over 6 bytes/);
  });
});
