// Verifying and indexing a large CRL, beside `openssl crl -verify`. Needs the openssl command.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Crl, TrustAnchors, verifyCertificate } from 'a2a-airlock';
import { derOf, Pki } from '../test/support/pki.js';
import { measure, median, QUICK } from './support/measure.js';
import { formatRatio, printMachine, printTable } from './support/report.js';

const TARGET = { entries: 100_000, timesOpenssl: 2, peakMegabytes: 150 };
const SIZES = QUICK ? [1000] : [1000, TARGET.entries, 1_000_000];
const COLD_RUNS = QUICK ? 1 : 5;

/** A process that has done nothing else: it pays for loading the package and the ASN.1 library, and has no warm code. */
const COLD_START = `
  import { readFileSync } from 'node:fs';
  const [crl, anchor, chain] = process.argv.slice(1).map((path) => readFileSync(path));
  const start = performance.now();
  const { Crl, TrustAnchors, verifyCertificate } = await import('a2a-airlock');
  const anchors = new TrustAnchors(anchor);
  const loaded = performance.now();
  const { reason } = verifyCertificate(chain, { anchors, crls: [new Crl(crl)], purpose: 'client' });
  const end = performance.now();
  console.log(JSON.stringify({ reason, loadMs: loaded - start, checkMs: end - loaded, peakKb: process.resourceUsage().maxRSS }));`;

const milliseconds = (value: number): string => `${value.toFixed(value < 10 ? 2 : 0)} ms`;

function run(pki: Pki, entries: number) {
  const ca = pki.root();
  const [good, revoked] = [ca.leaf(), ca.leaf()];
  const serials = Array.from({ length: entries - 1 }, () => `7F${randomBytes(15).toString('hex').toUpperCase()}`);
  ca.revoke([...serials, revoked.serial]);
  const pem = ca.crl();
  const paths = [derOf(pem), ca.cert, revoked.chain, pem].map((content) => join(pki.folder, pki.file(content)));
  const [derPath, anchorPath, , pemPath] = paths as [string, string, string, string];

  const anchors = new TrustAnchors(ca.cert);
  const verify = (chain: string, crl: Crl) => verifyCertificate(chain, { anchors, crls: [crl], purpose: 'client' });
  const ours = (path: string) => () => assert.equal(verify(good.chain, new Crl(readFileSync(path))).outcome, 'PASS');
  const openssl = (path: string, form: string) => () =>
    pki.openssl('crl', '-verify', '-noout', '-inform', form, '-in', path, '-CAfile', anchorPath);
  const indexed = new Crl(pem);
  const seconds = measure({
    der: ours(derPath),
    pem: ours(pemPath),
    opensslDer: openssl(derPath, 'DER'),
    opensslPem: openssl(pemPath, 'PEM'),
    lookup: () => assert.equal(verify(revoked.chain, indexed).outcome, 'FAIL'),
  });

  // Through a shell, because a direct child would inherit this process's peak memory.
  const words = [
    '-c',
    '"$@"; exit',
    'sh',
    process.execPath,
    '--input-type=module',
    '-e',
    COLD_START,
    ...paths.slice(0, 3),
  ];
  const coldRuns = Array.from({ length: COLD_RUNS }, () => JSON.parse(`${execFileSync('sh', words)}`));
  for (const { reason } of coldRuns) assert.equal(reason, 'certificate_revoked');
  const cold = (figure: string): number => median(coldRuns.map((figures) => figures[figure]));
  return { entries, seconds, loadMs: cold('loadMs'), firstMs: cold('checkMs'), peakMb: (cold('peakKb') * 1024) / 1e6 };
}

printMachine();
const pki = new Pki();
try {
  console.log(`${pki.openssl('version')}`.trim());
  const results = SIZES.map((entries) => run(pki, entries));
  printTable(
    "Reading, verifying and indexing a CRL (openssl's time includes starting its process)",
    ['Entries', 'DER', 'openssl', 'Ratio', 'PEM', 'openssl', 'Ratio', 'Later path check and lookup'],
    results.map(({ entries, seconds: { der, pem, opensslDer, opensslPem, lookup } }) => [
      entries.toLocaleString('en'),
      ...[milliseconds(der * 1000), milliseconds(opensslDer * 1000), formatRatio(opensslDer / der)],
      ...[milliseconds(pem * 1000), milliseconds(opensslPem * 1000), formatRatio(opensslPem / pem)],
      milliseconds(lookup * 1000),
    ]),
  );
  printTable(
    'The first CRL of a new process',
    ['Entries', 'Loading the code', 'Verifying and indexing', 'Peak memory of the process'],
    results.map(({ entries, loadMs, firstMs, peakMb }) => [
      entries.toLocaleString('en'),
      milliseconds(loadMs),
      milliseconds(firstMs),
      `${peakMb.toFixed(0)} MB`,
    ]),
  );
  for (const { firstMs, seconds, peakMb } of results.filter(({ entries }) => entries === TARGET.entries)) {
    const times = firstMs / 1000 / seconds.opensslDer;
    const verdict = (met: boolean): string => (met ? 'met' : 'MISSED');
    console.log(
      `First CRL: ${formatRatio(times)} openssl's time, limit ${TARGET.timesOpenssl}×: ${verdict(times <= TARGET.timesOpenssl)}`,
    );
    console.log(
      `Peak memory: ${peakMb.toFixed(0)} MB, limit ${TARGET.peakMegabytes}: ${verdict(peakMb < TARGET.peakMegabytes)}`,
    );
  }
} finally {
  pki.remove();
}
