import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { signBlob } from '../../lib/evidence/bundle.js';
import { encryptPrivateKey, Keyring, openSigner } from '../../lib/evidence/keys.js';
import { ReceiptSigner, ReceiptVerifier } from '../../lib/evidence/receipts.js';
import { airlock, scratchFolder } from '../support/cli.js';
import { COSIGN_PASSWORD, cosign, cosignAccepts, cosignSign, hasCosign } from '../support/cosign.js';
import { KEY_KINDS, newKey } from './signers.js';

const payload = Buffer.from('{"outcome":"PASS"}');

function folderWith(files: Record<string, string | Buffer>): string {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content, { mode: 0o600 });
  return folder;
}

describe.skipIf(!hasCosign)('stock cosign', () => {
  test.each(Object.entries(KEY_KINDS))('accepts what we sign with %s', async (kind, generate) => {
    const { privateKey, publicKey } = generate();
    const bundle = await signBlob(payload, await openSigner(privateKey.export({ type: 'pkcs8', format: 'pem' })));
    const key = publicKey.export({ type: 'spki', format: 'pem' });
    const folder = folderWith({ key, good: payload, 'good.bundle': bundle, bad: '{}', 'bad.bundle': bundle });
    const hash = { 'P-384': 'sha384', 'P-521': 'sha512' }[kind];
    expect(await cosignAccepts(folder, 'key', 'good', hash)).toBe(true);
    expect(await cosignAccepts(folder, 'key', 'bad', hash)).toBe(false);
  });

  test("accepts a batch's head", async () => {
    const { signer, publicPem } = await newKey();
    const signed = await new ReceiptSigner('ingress', signer, { shareSignatures: true }).sign([payload, payload]);
    const head = signed[0]!.head!;
    const folder = folderWith({ key: publicPem, head: head.payload, 'head.bundle': head.bundle });
    expect(await cosignAccepts(folder, 'key', 'head')).toBe(true);
  });

  const cases = (['P-256', 'P-384', 'P-521', 'RSA'] as const).flatMap((kind) => [
    [kind, true] as const,
    [kind, false] as const,
  ]);
  test.each(cases)('opens our %s key file, and we accept its receipt (v0.3: %s)', async (kind, isNew) => {
    const { privateKey, publicKey } = KEY_KINDS[kind]();
    const key = await encryptPrivateKey(privateKey.export({ type: 'pkcs8', format: 'pem' }) as string, COSIGN_PASSWORD);
    const folder = folderWith({ key, receipt: payload });
    await cosignSign(folder, 'key', 'receipt', `--new-bundle-format=${isNew}`);
    const bundle = readFileSync(join(folder, 'receipt.bundle'));
    expect(bundle.includes('base64Signature')).toBe(!isNew);
    expect(new ReceiptVerifier('validator', new Keyring([publicKey])).verify([{ payload, bundle }])).toEqual([true]);
  });

  test('trades keys and signatures with the command line', async () => {
    const cwd = folderWith({ one: payload, two: payload });
    const ours = (...words: string[]) => airlock(words, { cwd, env: { COSIGN_PASSWORD } });
    await cosign(cwd, 'generate-key-pair');
    expect(await ours('sign', 'one', '--key', 'cosign.key')).toMatchObject({ status: 0 });
    expect(await cosignAccepts(cwd, 'cosign.pub', 'one')).toBe(true);

    await ours('keygen', 'ours');
    await cosignSign(cwd, 'ours.key', 'two');
    expect(await ours('verify', 'two', '--key', 'ours.pub')).toMatchObject({ status: 0 });
  });
});
