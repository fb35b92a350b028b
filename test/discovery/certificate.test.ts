import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Crl } from '../../lib/discovery/pki/crl.js';
import { validatePath } from '../../lib/discovery/pki/path.js';
import { TrustAnchors, verifyCertificate } from '../../lib/discovery/pki/revocation.js';
import { type Authority, type CertificateOptions, DAY, derOf, hasOpenssl, Pki } from '../support/pki.js';

describe.skipIf(!hasOpenssl)('path validation', () => {
  const pki = new Pki();
  let root: Authority;
  beforeAll(() => {
    root = pki.root();
  });
  afterAll(() => pki.remove());

  function verdict(chain: any, options: object = {}, anchor = root.cert): string {
    const { certificates: anchors } = new TrustAnchors(anchor);
    const result = validatePath(chain, { anchors, purpose: 'client', now: Date.now(), ...options });
    return result.outcome === 'PASS' ? 'PASS' : result.reason;
  }

  const constrained = (nameConstraints: string): CertificateOptions => ({
    extensions: { nameConstraints: `critical,${nameConstraints}` },
    sections: '[org]\nO = Good',
  });
  const named = (subjectAltName: string): CertificateOptions => ({ extensions: { subjectAltName } });
  const cases: [string, CertificateOptions, CertificateOptions, string][] = [
    ['a plain chain', {}, {}, 'PASS'],
    ['an expired leaf', {}, { notAfter: Date.now() - 1000 }, 'certificate_expired'],
    ['an expired CA', { notAfter: Date.now() - 1000 }, {}, 'certificate_expired'],
    ['a future leaf', {}, { notBefore: Date.now() + DAY }, 'certificate_not_yet_valid'],
    ['a leaf valid past 2049', {}, { notAfter: Date.UTC(2060, 0) }, 'PASS'],
    ['an issuer that is no CA', { extensions: { basicConstraints: 'CA:false' } }, {}, 'certificate_issuer_not_ca'],
    ['an issuer without keyCertSign', { extensions: { keyUsage: 'cRLSign' } }, {}, 'certificate_issuer_not_ca'],
    ['pathlen 0 above a leaf', { extensions: { basicConstraints: 'critical,CA:true,pathlen:0' } }, {}, 'PASS'],
    ['a server-only leaf', {}, { extensions: { extendedKeyUsage: 'serverAuth' } }, 'certificate_purpose_mismatch'],
    ['a server-only CA', { extensions: { extendedKeyUsage: 'serverAuth' } }, {}, 'certificate_purpose_mismatch'],
    ['a leaf that may not sign', {}, { extensions: { keyUsage: 'dataEncipherment' } }, 'certificate_purpose_mismatch'],
    ['SHA-1', {}, { args: ['-md', 'sha1'] }, 'certificate_algorithm_refused'],
    ['RSA-1024', {}, { key: 'rsa1024' }, 'certificate_algorithm_refused'],
    [
      'an unknown critical extension',
      {},
      { extensions: { '1.2.3.4': 'critical,ASN1:NULL' } },
      'certificate_unsupported',
    ],
    ['an unknown plain extension', {}, { extensions: { '1.2.3.4': 'ASN1:NULL' } }, 'PASS'],
    ['a permitted name', constrained('permitted;DNS:good.test'), named('DNS:A.Good.test'), 'PASS'],
    [
      'a look-alike suffix',
      constrained('permitted;DNS:good.test'),
      named('DNS:nogood.test'),
      'certificate_name_constrained',
    ],
    [
      'one bad name of two',
      constrained('permitted;DNS:good.test'),
      named('DNS:good.test,DNS:bad.test'),
      'certificate_name_constrained',
    ],
    ['an excluded name', constrained('excluded;DNS:bad.test'), named('DNS:a.bad.test'), 'certificate_name_constrained'],
    ['a permitted address', constrained('permitted;IP:127.0.0.0/255.0.0.0'), {}, 'PASS'],
    ['another address', constrained('permitted;IP:10.0.0.0/255.0.0.0'), {}, 'certificate_name_constrained'],
    ['a permitted URI', constrained('permitted;URI:good.test'), named('URI:spiffe://good.test/a'), 'PASS'],
    [
      'another URI',
      constrained('permitted;URI:good.test'),
      named('URI:spiffe://a.good.test/a'),
      'certificate_name_constrained',
    ],
    [
      'another mailbox',
      constrained('permitted;email:good.test'),
      named('email:a@bad.test'),
      'certificate_name_constrained',
    ],
    ['a permitted subject', constrained('permitted;dirName:org'), { name: '/O=good/CN=a' }, 'PASS'],
    [
      'another subject',
      constrained('permitted;dirName:org'),
      { name: '/O=Goodness/CN=a' },
      'certificate_name_constrained',
    ],
  ];
  test.each(cases)('agrees with openssl on %s', (_name, ca, leaf, expected) => {
    const { chain } = root.intermediate(ca).leaf(leaf);
    expect(verdict(chain)).toBe(expected);
    expect(pki.accepts(chain, root.cert, undefined, '-purpose', 'sslclient')).toBe(expected === 'PASS');
  });

  test('refuses a wildcard that stands for an excluded host', () => {
    const { chain } = root.intermediate(constrained('excluded;DNS:bad.a.test')).leaf(named('DNS:*.a.test'));
    expect(verdict(chain)).toBe('certificate_name_constrained');
  });

  test('counts the CAs below a path length', () => {
    const top = root.intermediate({ extensions: { basicConstraints: 'critical,CA:true,pathlen:0' } });
    const { chain } = top.intermediate().leaf();
    expect(verdict(chain)).toBe('certificate_path_too_long');
    expect(pki.accepts(chain, root.cert, undefined)).toBe(false);
  });

  test('trusts an anchor by its key, not by its name or because it was presented', () => {
    const pinned = pki.root({ name: 'Root' });
    const impostor = pki.root({ name: 'Root' });
    expect(verdict(impostor.leaf().chain + impostor.cert, {}, pinned.cert)).toBe('certificate_untrusted');
  });

  test('needs the intermediates, in any order, and finds a way round an expired one', () => {
    const upper = root.intermediate();
    const lower = upper.intermediate({ name: 'Lower' });
    const expired = upper.intermediate({ name: 'Lower', keyOf: lower, notAfter: Date.now() - 1000 });
    const { cert } = lower.leaf();
    expect(verdict(cert)).toBe('certificate_untrusted');
    expect(verdict([cert, upper.cert, expired.cert])).toBe('certificate_expired');
    expect(verdict([cert, root.cert, expired.cert, upper.cert, lower.cert].map(derOf))).toBe('PASS');
    expect(verdict(cert, {}, lower.cert)).toBe('PASS');
  });

  test('gives up on certificates that all sign one another, and on a long chain', () => {
    const loop = pki.root({ name: 'Loop' });
    const { cert } = loop.leaf();
    expect(verdict([cert, ...Array(9).fill(loop.cert)])).toBe('certificate_untrusted');
    expect(verdict([cert, ...Array(10).fill(loop.cert)])).toBe('certificate_invalid');
  });

  test('matches the host against alternative names only', () => {
    const { chain } = root.leaf({ name: 'cn.test', ...named('DNS:*.a.test,IP:127.0.0.1') });
    const at = (host?: string) => verdict(chain, { purpose: 'server', host });
    expect(at(undefined)).toContain('certificate_host_mismatch');
    expect(['b.a.test', '127.0.0.1'].map(at)).toEqual(['PASS', 'PASS']);
    expect(['cn.test', 'c.b.a.test', '127.0.0.2'].map(at)).toEqual(Array(3).fill('certificate_host_mismatch'));
  });

  test('reads PEM as it is saved and pasted', () => {
    const { chain } = root.intermediate().leaf();
    for (const text of [
      `\ufeff${chain}`,
      chain.replaceAll('\n', '\r\n'),
      chain.replace(/^/gm, '  '),
      `0 s:CN=a\n${chain}`,
    ]) {
      expect(verdict(text)).toBe('PASS');
    }
  });

  test('denies what is not a certificate, without quoting it', () => {
    const { cert } = root.leaf();
    const options = { anchors: new TrustAnchors(root.cert), crls: [new Crl(root.crl())], purpose: 'client' } as const;
    for (const chain of [
      'SECRET',
      '',
      derOf(cert).subarray(0, 90),
      Buffer.concat([derOf(cert), Buffer.from('SECRET')]),
    ]) {
      const result = verifyCertificate(chain, options);
      expect(result).toMatchObject({ reason: 'certificate_invalid' });
      expect(JSON.stringify(result)).not.toContain('SECRET');
    }
    expect(verdict([])).toBe('certificate_missing');
    expect(() => new TrustAnchors(root.key)).toThrow(/not a certificate/);
  });
});
