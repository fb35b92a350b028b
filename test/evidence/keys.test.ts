import { createPrivateKey, generateKeyPairSync } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { signBlob, verifyBlob } from '../../lib/evidence/bundle.js';
import { checkSigner, encryptPrivateKey, Keyring, keyId, openSigner, readPublicKey } from '../../lib/evidence/keys.js';
import { readPem, writePem } from '../../lib/evidence/pem.js';
import { hasSharedData, sharedPath } from '../support/shared-data.js';
import { KEY_KINDS, newKey, remoteSigner, withCode } from './signers.js';

const key = await newKey();
const id = keyId(key.publicKey);
const payload = Buffer.from('{"a":1}');

describe('key files', () => {
  test.each(Object.entries(KEY_KINDS))('%s signs and verifies', async (_, generate) => {
    const { privateKey, publicKey } = generate();
    const bundle = await signBlob(payload, await openSigner(privateKey.export({ type: 'pkcs8', format: 'pem' })));
    const keyring = new Keyring([key.publicKey, readPublicKey(publicKey.export({ type: 'spki', format: 'pem' }))]);
    expect(verifyBlob(payload, bundle, keyring)).toBe(keyId(publicKey));
    expect(verifyBlob(Buffer.from('{"a":2}'), bundle, keyring)).toBeUndefined();
  });

  test('encrypted files open with their password and no other', async () => {
    const encryption = { type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase: 'pässword' } as const;
    const files = [
      createPrivateKey(key.privatePem).export(encryption),
      await encryptPrivateKey(key.privatePem, 'pässword'),
    ];
    for (const file of files) {
      expect(keyId((await openSigner(file, { password: 'pässword' })).publicKey)).toBe(id);
      await expect(openSigner(file, { password: 'other' })).rejects.toMatchObject(withCode('wrong_password'));
    }
  });

  test('a cosign file cannot ask for unbounded work', async () => {
    const [{ label, body }] = readPem(await encryptPrivateKey(key.privatePem, '')) as any;
    const costly = writePem({ label, body: Buffer.from(body.toString().replace('65536', '1073741824')) });
    await expect(openSigner(costly)).rejects.toThrow(/kdf\.params\.N must be one of/);
  });

  test.each<[string, (pem: string) => string]>([
    ['a byte-order mark and CRLF', (pem) => `\ufeff${pem.replaceAll('\n', '\r\n')}`],
    ['indentation and a comment', (pem) => `# ingress\n${pem.replace(/^/gm, '    ')}`],
    ['one line', (pem) => pem.replaceAll('\n', ' ')],
  ])('a key saved with %s is the same key', async (_, save) => {
    expect(keyId(readPublicKey(Buffer.from(save(key.publicPem))))).toBe(id);
    expect(keyId((await openSigner(Buffer.from(save(key.privatePem)))).publicKey)).toBe(id);
  });

  test('the wrong kind of file is refused by name', async () => {
    expect(() => readPublicKey(key.privatePem)).toThrow(/one PUBLIC KEY.*found PRIVATE KEY/);
    expect(() => readPublicKey(key.publicPem.repeat(2))).toThrow(/found PUBLIC KEY and PUBLIC KEY/);
    expect(() => readPublicKey(Buffer.from(key.publicPem, 'utf16le'))).toThrow(/UTF-8/);
    expect(() => readPublicKey(writePem({ label: 'PUBLIC KEY', body: payload }))).toThrow(/damaged/);
    await expect(openSigner(key.publicPem)).rejects.toThrow(/one PRIVATE KEY.*found PUBLIC KEY/);
    expect(() => new Keyring([createPrivateKey(key.privatePem)])).toThrow(/public KeyObject/);
  });

  test('weak and unknown kinds of key are refused', () => {
    const pairs = [
      generateKeyPairSync('rsa', { modulusLength: 1024 }),
      generateKeyPairSync('ec', { namedCurve: 'secp256k1' }),
      generateKeyPairSync('x25519'),
    ];
    for (const { publicKey } of pairs) expect(() => new Keyring([publicKey])).toThrow(/must be ECDSA/);
  });
});

describe('keyrings', () => {
  test('a signer must be in the keyring, unrevoked, and able to sign', async () => {
    await checkSigner(key.signer, key.keyring);
    const mismatch = withCode('key_mismatch');
    await expect(checkSigner((await newKey()).signer, key.keyring)).rejects.toMatchObject(mismatch);
    await expect(checkSigner(key.signer, new Keyring([key.publicKey], [id]))).rejects.toMatchObject(mismatch);
    const wrongKmsKey = { ...remoteSigner(async (signature) => signature).signer, publicKey: key.publicKey };
    await expect(checkSigner(wrongKmsKey, key.keyring)).rejects.toMatchObject(withCode('signer_failed'));
  });

  test('a revoked id may be in upper case, but not cut short', () => {
    expect(new Keyring([key.publicKey], [id.toUpperCase()]).keyIds).toEqual([]);
    expect(() => new Keyring([key.publicKey], [id.slice(0, 12)])).toThrow(/64 hexadecimal digits/);
  });
});

describe('bundles', async () => {
  const bundle = JSON.parse((await signBlob(payload, key.signer)).toString());
  const { signature } = bundle.messageSignature;
  const verifies = (value: unknown, bytes = payload) =>
    verifyBlob(bytes, Buffer.from(JSON.stringify(value)), key.keyring) === id;

  test.skipIf(!hasSharedData)('recorded cosign bundles verify, but for the invalid ones', () => {
    const names = readdirSync(sharedPath('cosign'));
    expect(names.length).toBeGreaterThan(0);
    for (const name of names) {
      const read = (file: string) => readFileSync(sharedPath('cosign', name, file));
      const signer = verifyBlob(
        read('payload.json'),
        read('bundle.json'),
        new Keyring([readPublicKey(read('key.pub'))]),
      );
      expect(signer === undefined, name).toBe(name.startsWith('INVALID'));
    }
  });

  test('the legacy form is read, and so is a bundle that an editor saved', () => {
    expect(verifies({ base64Signature: signature })).toBe(true);
    const saved = `\ufeff${JSON.stringify(bundle, null, 2).replaceAll('\n', '\r\n')}`;
    expect(verifyBlob(payload, Buffer.from(saved), key.keyring)).toBe(id);
  });

  test('neither the hint nor the digest is trusted', () => {
    const misleading = { ...bundle, verificationMaterial: { publicKey: { hint: 'AAAA' } } };
    expect(verifies({ ...misleading, messageSignature: { signature, messageDigest: { digest: 'AAAA' } } })).toBe(true);
    expect(verifies(bundle, Buffer.from('other'))).toBe(false);
  });

  test('a bundle of another type, of both forms at once, or with stray characters is refused', () => {
    expect(verifies({ ...bundle, mediaType: 'application/json' })).toBe(false);
    expect(verifies({ ...bundle, base64Signature: signature })).toBe(false);
    expect(verifies({ base64Signature: `!${signature}` })).toBe(false);
    const twice = `{"base64Signature":"","base64Signature":"${signature}"}`;
    expect(verifyBlob(payload, Buffer.from(twice), key.keyring)).toBeUndefined();
  });

  test('no bundle makes the check throw', () => {
    const keyring = new Keyring(Object.values(KEY_KINDS).map((generate) => generate().publicKey));
    const json = fc.oneof(
      fc.jsonValue(),
      fc.record({ base64Signature: fc.oneof(fc.base64String({ size: 'medium' }), fc.jsonValue()) }),
      fc.record({ mediaType: fc.constant(bundle.mediaType), messageSignature: fc.jsonValue() }),
    );
    const bytes = fc.oneof(
      fc.uint8Array(),
      json.map((value) => Buffer.from(JSON.stringify(value))),
    );
    fc.assert(
      fc.property(bytes, (candidate) => verifyBlob(payload, candidate, keyring) === undefined),
      { seed: 3, numRuns: 400 },
    );
  });
});
