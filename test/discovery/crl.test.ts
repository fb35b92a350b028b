import { sign } from 'node:crypto';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { Crl } from '../../lib/discovery/pki/crl.js';
import { CrlEntries } from '../../lib/discovery/pki/crl-entries.js';
import { DerCursor, SEQUENCE } from '../../lib/discovery/pki/der.js';
import { TrustAnchors, verifyCertificate } from '../../lib/discovery/pki/revocation.js';
import { type Authority, type CrlOptions, DAY, derOf, hasOpenssl, type Issued, Pki } from '../support/pki.js';

function element(tag: number, ...parts: Uint8Array[]): Buffer {
  const content = Buffer.concat(parts);
  const digits = [...Buffer.from(content.length.toString(16).replace(/^(.(..)*)$/, '0$1'), 'hex')];
  return Buffer.concat([
    Buffer.from([tag, ...(content.length < 128 ? [] : [0x80 + digits.length]), ...digits]),
    content,
  ]);
}
const hex = (text: string) => Buffer.from(text, 'hex');
const entry = (serial: Uint8Array, ...rest: Buffer[]) =>
  element(0x30, element(0x02, serial), element(0x17, Buffer.from('250101000000Z')), ...rest);

describe('the index of entries', () => {
  test('holds exactly the listed serials', () => {
    const serial = fc.uint8Array({ maxLength: 20, max: 3 }).map((bytes) => Buffer.from([1, ...bytes]));
    fc.assert(
      fc.property(fc.array(serial, { maxLength: 300, size: 'max' }), fc.array(serial), (listed, others) => {
        const entries = new CrlEntries(element(0x30, ...listed.map((one) => entry(one))));
        const known = new Set(listed.map((one) => one.toString('hex')));
        expect([...listed, ...others].filter((one) => entries.has(one) !== known.has(one.toString('hex')))).toEqual([]);
      }),
      { seed: 1 },
    );
  });

  test.each([
    ['a padded serial', entry(hex('0001'))],
    ['an empty serial', entry(hex(''))],
    ['a long form for a short length', Buffer.concat([hex('3081'), entry(hex('01')).subarray(1)])],
    ['an indefinite length', Buffer.concat([hex('3080'), entry(hex('01')).subarray(2), hex('0000')])],
    ['a missing date', element(0x30, element(0x02, hex('01')))],
    ['bytes after the extensions', entry(hex('01'), hex('3000'), hex('0500'))],
    ['an entry longer than the list', entry(hex('01')).subarray(0, -1)],
  ])('refuses %s', (_name, bytes) => {
    expect(() => new CrlEntries(element(0x30, bytes))).toThrow(/strict DER/);
  });
});

describe.skipIf(!hasOpenssl)('revocation', () => {
  const pki = new Pki();
  const POINT = 'http://crl.test/1.crl';
  let root: Authority;
  let leaf: Issued;
  beforeAll(() => {
    root = pki.root({ name: 'Root' });
    leaf = root.leaf({ extensions: { crlDistributionPoints: `URI:${POINT},URI:ldap://crl.test/1` } });
  });
  afterAll(() => pki.remove());

  const check = (subject: Issued, anchor: Issued, crls: (string | Uint8Array | Crl)[], options: object = {}) =>
    verifyCertificate(subject.chain, {
      anchors: new TrustAnchors(anchor.cert),
      crls: crls.map((crl) => (crl instanceof Crl ? crl : new Crl(crl))),
      purpose: 'client',
      ...options,
    });
  const verdict = (...args: Parameters<typeof check>) => {
    const result = check(...args);
    return result.outcome === 'PASS' ? 'PASS' : result.reason;
  };

  /** A CRL that `openssl ca` cannot write: the fields of one that it wrote, edited and signed again. */
  function edited(edit: (fields: Buffer[]) => void): Buffer {
    const cursor = new DerCursor(derOf(root.crl()));
    const end = cursor.enter(SEQUENCE, cursor.enter(SEQUENCE, cursor.bytes.length));
    const fields: Buffer[] = [];
    while (cursor.at < end) fields.push(cursor.take(cursor.peek(end), end));
    const algorithm = fields[1]!;
    edit(fields);
    const body = element(0x30, ...fields);
    return element(0x30, body, algorithm, element(0x03, hex('00'), sign('sha256', body, root.key)));
  }

  test.each([
    ['p256', []],
    ['p384', ['-md', 'sha384']],
    ['rsa', ['-md', 'sha512']],
    ['rsa', ['-sigopt', 'rsa_padding_mode:pss']],
    ['ed25519', []],
  ] as const)('agrees with openssl for %s %j, in PEM and DER', (key, args) => {
    const ca = pki.root({ key });
    const [good, bad] = [ca.leaf({ args: [...args] }), ca.leaf({ serial: '80' })];
    ca.revoke([bad.serial]);
    const crl = ca.crl({ args: [...args] });
    for (const form of [crl, derOf(crl), `\ufeff${crl.replaceAll('\n', '\r\n')}`]) {
      expect([verdict(good, ca, [form]), verdict(bad, ca, [form])]).toEqual(['PASS', 'certificate_revoked']);
    }
    expect([good, bad].map(({ chain }) => pki.accepts(chain, ca.cert, [crl]))).toEqual([true, false]);
  });

  const scoped = (scope: string): CrlOptions => ({
    extensions: { issuingDistributionPoint: 'critical,@scope' },
    sections: `[scope]\n${scope}`,
  });
  test.each<[string, CrlOptions, string]>([
    ['an empty CRL', {}, 'PASS'],
    ['a number past 2^53', { number: 2n ** 158n + 1n }, 'PASS'],
    ['its own shard', scoped(`fullname = URI:${POINT}`), 'PASS'],
    ['two URIs', scoped(`fullname = URI:https://mirror.test/1.crl,URI:${POINT}`), 'PASS'],
    ['onlyContainsUserCerts', scoped(`fullname = URI:${POINT}\nonlyuser = TRUE`), 'PASS'],
    ['another shard', scoped('fullname = URI:http://crl.test/2.crl'), 'crl_scope_mismatch'],
    ['onlyContainsCACerts', scoped('onlyCA = TRUE'), 'crl_scope_mismatch'],
    ['onlyContainsAttributeCerts', scoped('onlyAA = TRUE'), 'crl_scope_mismatch'],
    ['some reasons only', scoped('onlysomereasons = keyCompromise'), 'crl_partial'],
    ['an indirect CRL', scoped('indirectCRL = TRUE'), 'crl_partial'],
    ['an unknown critical extension', { extensions: { '1.2.3.4': 'critical,ASN1:NULL' } }, 'crl_unsupported'],
    ['an unknown plain extension', { extensions: { '1.2.3.4': 'ASN1:NULL' } }, 'PASS'],
    ['an expired CRL', { nextUpdate: Date.now() - 1000 }, 'crl_expired'],
    ['a future CRL', { thisUpdate: Date.now() + DAY / 2 }, 'crl_not_yet_valid'],
  ])('agrees with openssl on %s', (_name, options, expected) => {
    const crl = root.crl(options);
    expect(verdict(leaf, root, [crl])).toBe(expected);
    expect(pki.accepts(leaf.chain, root.cert, [crl])).toBe(expected === 'PASS');
  });

  test.each<[string, CrlOptions, string]>([
    ['a delta', { extensions: { '2.5.29.27': 'critical,ASN1:INTEGER:1' } }, 'crl_partial'],
    ['no number', { number: null }, 'crl_number_missing'],
    ['great age', { thisUpdate: Date.now() - 8 * DAY }, 'crl_too_old'],
    ['SHA-1', { args: ['-md', 'sha1'] }, 'crl_algorithm_refused'],
  ])('refuses a CRL for %s', (_name, options, expected) => {
    expect(verdict(leaf, root, [root.crl(options)])).toBe(expected);
  });

  test('allows for skew at the start, and none at the end', () => {
    const thisUpdate = Math.floor(Date.now() / 1000) * 1000;
    const crl = new Crl(root.crl({ thisUpdate, nextUpdate: thisUpdate + 60_000 }));
    const verdicts = [-30_001, -30_000, 59_999, 60_000].map((ms) =>
      verdict(leaf, root, [crl], { now: thisUpdate + ms }),
    );
    expect(verdicts).toEqual(['crl_not_yet_valid', 'PASS', 'PASS', 'crl_expired']);
    expect(check(leaf, root, [crl])).toMatchObject({ expiresAt: thisUpdate + 60_000 });
  });

  test('needs a nextUpdate unless told otherwise', () => {
    const crl = edited((fields) => fields.splice(4, 1));
    expect(verdict(leaf, root, [crl])).toBe('crl_next_update_missing');
    expect(verdict(leaf, root, [crl], { requireNextUpdate: false })).toBe('PASS');
  });

  test.each([
    ['06032a03040101ff04020500', 'crl_unsupported'],
    ['0603551d1d0101ff04023000', 'crl_partial'],
    ['06032a030404020500', 'PASS'],
    ['06032a0304', 'crl_invalid'],
  ])("reads the extension %s of another certificate's entry", (extension, expected) => {
    const entries = element(0x30, entry(hex('01'), element(0x30, element(0x30, hex(extension)))));
    expect(verdict(leaf, root, [edited((fields) => fields.splice(5, 0, entries))])).toBe(expected);
  });

  test('takes a CRL only from the issuer itself, if it may sign CRLs', () => {
    const impostor = pki.root({ name: 'Root' });
    const forged = new Crl(impostor.crl());
    expect(verdict(impostor.leaf(), impostor, [forged])).toBe('PASS');
    expect(verdict(leaf, root, [forged])).toBe('crl_signature_invalid');
    expect(verdict(leaf, root, [pki.root().crl()])).toBe('crl_missing');
    expect(verdict(leaf, root, [])).toBe('crl_missing');
    const unauthorized = pki.root({ extensions: { keyUsage: 'keyCertSign' } });
    expect(verdict(unauthorized.leaf(), unauthorized, [unauthorized.crl()])).toBe('crl_issuer_not_authorized');
  });

  test('checks intermediates too', () => {
    const top = pki.root();
    const ca = top.intermediate();
    const subject = ca.leaf();
    expect(verdict(subject, top, [ca.crl()])).toBe('crl_missing');
    expect(verdict(subject, top, [ca.crl()], { leafOnly: true })).toBe('PASS');
    expect(verdict(subject, top, [ca.crl(), top.crl(scoped('onlyuser = TRUE'))])).toBe('crl_scope_mismatch');
    const before = top.crl();
    top.revoke([ca.serial]);
    expect(verdict(subject, top, [ca.crl(), before])).toBe('PASS');
    expect(verdict(subject, top, [ca.crl(), before, top.crl()])).toBe('certificate_revoked');
    expect(pki.accepts(subject.chain, top.cert, [ca.crl(), before], '-crl_check_all')).toBe(true);
    expect(pki.accepts(subject.chain, top.cert, [ca.crl(), top.crl()], '-crl_check_all')).toBe(false);
  });

  test('refuses a rollback past 2^53, under a reissued CA, and across a change of scope', () => {
    const number = 2n ** 64n;
    const newest = {
      ...scoped(`fullname = URI:${POINT}`),
      number: number + 1n,
      thisUpdate: Date.now(),
      nextUpdate: Date.now() + DAY,
    };
    const { marks: seen } = check(leaf, root, [root.crl(newest)]) as any;
    const reissued = pki.root({ name: 'Root', keyOf: root });
    expect(verdict(leaf, reissued, [root.crl({ number })], { seen })).toBe('crl_rollback');
    expect(verdict(leaf, root, [root.crl({ number: number + 1n })], { seen })).toBe('crl_conflict');
    expect(verdict(leaf, root, [root.crl(newest)], { seen })).toBe('PASS');
    const otherShard = root.leaf({ extensions: { crlDistributionPoints: 'URI:http://crl.test/2.crl' } });
    expect(verdict(otherShard, root, [root.crl({ number: 1n })], { seen })).toBe('PASS');
  });

  test('gives the mark of a CRL that revokes, so that the one before it cannot come back', () => {
    const ca = pki.root();
    const subject = ca.leaf();
    const before = ca.crl();
    ca.revoke([subject.serial]);
    const { reason, marks: seen } = check(subject, ca, [ca.crl()]) as any;
    expect([reason, verdict(subject, ca, [before], { seen })]).toEqual(['certificate_revoked', 'crl_rollback']);
  });

  test('takes a CRL as PEM or DER too, and denies without one', () => {
    const given = [[root.crl()], [derOf(root.crl())], [undefined], undefined];
    const verdicts = given.map((crls) => verdict(leaf, root, [], { crls }));
    expect(verdicts).toEqual(['PASS', 'PASS', 'crl_invalid', 'crl_missing']);
  });

  test('passes no CRL with a byte changed, cut or added', () => {
    const ca = pki.root();
    const subject = ca.leaf();
    ca.revoke(['01', '02']);
    const der = derOf(ca.crl());
    expect(verdict(subject, ca, [der])).toBe('PASS');
    const changed = Array.from(der, (_, at) =>
      der.map((byte, index) => (index === at ? byte ^ (1 << (at % 8)) : byte)),
    );
    const cut = Array.from(der, (_, at) => der.subarray(0, at));
    expect(verdict(subject, ca, [...changed, ...cut, Buffer.concat([der, hex('00')])])).not.toBe('PASS');
  });

  test('walks a large CRL once', () => {
    const ca = pki.root();
    const [good, bad] = [ca.leaf(), ca.leaf({ serial: '01002710' })];
    ca.revoke(Array.from({ length: 20_000 }, (_, at) => `01${at.toString(16).padStart(6, '0').toUpperCase()}`));
    const crl = new Crl(ca.crl());
    const walked = vi.spyOn(DerCursor.prototype, 'expectEnd');
    expect(verdict(good, ca, [crl])).toBe('PASS');
    expect(walked).toHaveBeenCalledTimes(20_000);
    expect(verdict(bad, ca, [crl])).toBe('certificate_revoked');
    expect(walked).toHaveBeenCalledTimes(20_000);
    walked.mockRestore();
  });
});
