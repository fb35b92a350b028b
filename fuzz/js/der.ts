// The DER walk agrees with a reference, and no change to a CRL hides a revocation.
import assert from 'node:assert/strict';
import { createPublicKey, sign } from 'node:crypto';
import fc from 'fast-check';
import { readCertificate } from '../../lib/discovery/pki/certificate.js';
import { Crl } from '../../lib/discovery/pki/crl.js';
import { CrlEntries } from '../../lib/discovery/pki/crl-entries.js';
import { DerCursor } from '../../lib/discovery/pki/der.js';
import { byteEdits, editBytes, fixedKey } from './edits.js';
import { readAll, readEntries, readFirst, write } from './reference-der.js';

const hex = (digits: string): Buffer => Buffer.from(digits, 'hex');
const sequence = (...parts: Uint8Array[]): Buffer => write(0x30, ...parts);
const extension = (id: string, value: Uint8Array, critical?: string): Buffer =>
  sequence(write(6, hex(id)), critical === undefined ? hex('') : write(1, hex(critical)), write(4, value));

const KEY = fixedKey(1);
const ED25519 = sequence(write(6, hex('2b6570')));
const NAME = sequence(write(0x31, sequence(write(6, hex('550403')), write(0x0c, 'Harbour CA'))));
const [FROM, UNTIL, NOW] = [write(0x17, '300101000000Z'), write(0x17, '300105000000Z'), Date.UTC(2030, 0, 2)];
const SERIAL = hex('0a1b2c');

const signed = (body: Buffer): Buffer => sequence(body, ED25519, write(3, hex('00'), sign(null, body, KEY)));

const PUBLIC_KEY = createPublicKey(KEY).export({ type: 'spki', format: 'der' });
const MAY_SIGN_CRLS = write(0xa3, sequence(extension('551d0f', hex('03020106'), 'ff')));
const VERSION_3 = write(0xa0, write(2, hex('02')));
const CA = readCertificate(
  signed(sequence(VERSION_3, write(2, SERIAL), ED25519, NAME, sequence(FROM, UNTIL), NAME, PUBLIC_KEY, MAY_SIGN_CRLS)),
);

function crlBody(entries: readonly Buffer[]): Buffer {
  const number = write(0xa0, sequence(extension('551d14', write(2, hex('07')))));
  return sequence(write(2, hex('01')), ED25519, NAME, FROM, UNTIL, sequence(...entries), number);
}

const serial = fc.oneof(
  fc.uint8Array({ maxLength: 20 }).map((rest) => Buffer.of(1, ...rest)),
  fc.nat(127).map((small) => Buffer.of(small)),
  fc.constantFrom(SERIAL, hex('0080'), hex('ff7f'), hex('0a1b'), hex('0a1b2c00')),
);
const oddExtension = fc
  .tuple(
    fc.constantFrom('551d15', '551d18', '551d1d', '551d1500', '2a03'),
    fc.constantFrom(undefined, '00', 'ff', '01'),
  )
  .map(([id, critical]) => extension(id, hex('0a0101'), critical));
const entry = fc
  .tuple(serial, fc.option(fc.array(oddExtension, { maxLength: 2 }), { freq: 2 }), fc.nat(3))
  .map(([number, extensions, odds]) =>
    sequence(write(2, number), FROM, ...(extensions && odds === 0 ? [sequence(...extensions)] : [])),
  );
const entries = fc.array(entry, { maxLength: 12 });

function attempt<Result>(read: () => Result, expectedCode?: string): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (expectedCode) assert.equal((error as { code?: string }).code, expectedCode);
    return undefined;
  }
}

const header = fc.array(fc.constantFrom(0, 1, 2, 0x7f, 0x80, 0x81, 0x82, 0x83, 0x84, 0x85, 0xff), { maxLength: 6 });

export const properties = {
  'a length is read as the reference reads it': fc.property(header, fc.nat(700), fc.nat(3), (length, size, hidden) => {
    const bytes = Buffer.concat([Buffer.of(0x30, ...length), Buffer.alloc(size)]);
    const limit = Math.max(0, bytes.length - hidden);
    const cursor = new DerCursor(bytes);
    const end = attempt(() => cursor.enter(0x30, limit), 'invalid_der');
    const content = end === undefined ? undefined : bytes.subarray(cursor.at, end);
    assert.deepEqual(content, readFirst(bytes.subarray(0, limit))?.content);
  }),

  'the index holds exactly the listed serials': fc.property(entries, byteEdits, serial, (list, edits, probe) => {
    const content = editBytes(Buffer.concat(list), edits);
    const expected = attempt(() => readEntries(content));
    const index = attempt(() => new CrlEntries(sequence(content)), 'invalid_der');
    assert.equal(index === undefined, expected === undefined);
    if (index === undefined || expected === undefined) return;
    const { serials, indirect, unknownCritical } = expected;
    assert.deepEqual([index.count, index.indirect, index.unknownCritical], [serials.length, indirect, unknownCritical]);
    assert.ok(serials.every((listed) => index.has(listed)));
    assert.equal(
      index.has(probe),
      serials.some((listed) => listed.equals(probe)),
    );
  }),

  'a CRL passes exactly when it is unchanged': fc.property(byteEdits, (edits) => {
    const original = signed(crlBody([sequence(write(2, SERIAL), FROM)]));
    const edited = editBytes(original, edits);
    const answer = new Crl(edited).check(CA, CA, {}, NOW);
    assert.equal(answer.outcome === 'PASS', edited.equals(original));
    assert.ok(answer.outcome !== 'PASS' || answer.revoked);
  }),

  'whatever its issuer signs is denied or read rightly': fc.property(entries, byteEdits, (list, edits) => {
    const body = editBytes(crlBody(list), edits);
    const answer = new Crl(signed(body)).check(CA, CA, {}, NOW);
    if (answer.outcome !== 'PASS') return;
    const fields = readAll(readFirst(body)?.content ?? body, /^(02)?30301[78]1[78](30)?a0$/);
    const last = fields.at(-2);
    const { serials, indirect, unknownCritical } = readEntries(last?.tag === 0x30 ? last.content : hex(''));
    const isListed = serials.some((listed) => listed.equals(SERIAL));
    assert.deepEqual([answer.revoked, indirect, unknownCritical], [isListed, false, false]);
    assert.ok(answer.expiresAt > NOW);
  }),

  'a certificate means to us what it means to OpenSSL': fc.property(byteEdits, (edits) => {
    const certificate = attempt(() => readCertificate(editBytes(CA.x509.raw, edits)));
    if (certificate === undefined) return;
    const { x509, serial: number, notBefore, notAfter } = certificate;
    assert.equal(
      BigInt.asIntN(8 * number.length, BigInt(`0x${number.toString('hex')}`)).toString(16),
      x509.serialNumber.toLowerCase().replace(/^(-?)0+(?=.)/, '$1'),
    );
    assert.deepEqual([notBefore, notAfter], [Date.parse(x509.validFrom), Date.parse(x509.validTo)]);
  }),
};
