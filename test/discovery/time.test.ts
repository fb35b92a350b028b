import { rootCertificates } from 'node:tls';
import { afterAll, describe, expect, test } from 'vitest';
import { readCertificate } from '../../lib/discovery/pki/certificate.js';
import { readCrlHeader } from '../../lib/discovery/pki/crl-header.js';
import { derOf, hasOpenssl, Pki } from '../support/pki.js';

test("the dates of Node's root certificates are read as OpenSSL reads them", () => {
  for (const { x509, notBefore, notAfter } of rootCertificates.map((pem) => readCertificate(derOf(pem)))) {
    expect([notBefore, notAfter]).toEqual([Date.parse(x509.validFrom), Date.parse(x509.validTo)]);
  }
});

describe.skipIf(!hasOpenssl)('a time that does not exist', () => {
  const pki = new Pki();
  afterAll(() => pki.remove());

  test('is refused in a certificate and in a CRL, and not moved to a later one', () => {
    const until = Date.UTC(2040, 0, 1);
    const root = pki.root({ notAfter: until });
    const crl = root.crl({ nextUpdate: until });
    const withTime = (pem: string, time: string) =>
      Buffer.from(derOf(pem).toString('latin1').replace('400101000000Z', time), 'latin1');

    expect(readCertificate(withTime(root.cert, '400229000000Z')).notAfter).toBe(Date.UTC(2040, 1, 29));
    expect(readCrlHeader(withTime(crl, '500101000000Z')).nextUpdate).toBe(Date.UTC(1950, 0, 1));
    for (const time of ['409901000000Z', '400001000000Z', '400230000000Z', '400101240000Z', '4001010000+0Z']) {
      expect(() => readCertificate(withTime(root.cert, time))).toThrow();
      expect(() => readCrlHeader(withTime(crl, time))).toThrow();
    }
  });
});
