import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { signBlob } from '../../lib/evidence/bundle.js';
import { openKeyFile } from '../../lib/evidence/config-files.js';
import { sha256 } from '../../lib/json/index.js';
import { Deployment } from '../../lib/quarantine/operations/deployment.js';
import { fault } from '../../lib/quarantine/operations/reasons.js';
import { verifyExport } from '../../lib/quarantine/operations/verify.js';
import { IDENTITY } from '../support/airlock.js';
import { airlock, scratchFolder } from '../support/cli.js';
import { cosignAccepts, hasCosign } from '../support/cosign.js';
import { hasPostgres } from '../support/database.js';
import { ACME, deploy, POPULATED, populate, type Site } from './support.js';

const decode = (text: string) => JSON.parse(Buffer.from(text, 'base64').toString());
const textOf = (lines: string[]) => lines.map((line) => `${line}\n`).join('');

async function exported() {
  const site = await deploy();
  const ids = await populate(site);
  const { stdout } = await site.run('evidence', 'export', ...ACME);
  const keyrings = await new Deployment(site.folder).keyrings();
  const options = { keyrings, manifestKeys: keyrings.promotion!, checkOther: async () => fault('export_altered') };
  const verify = (...chunks: (string | Buffer)[]) =>
    verifyExport(Readable.from(chunks.map((chunk) => Buffer.from(chunk))), options);
  return { site, ids, text: stdout, lines: stdout.trimEnd().split('\n'), verify };
}

async function signed(site: Site, key: string, value: object) {
  const payload = Buffer.from(JSON.stringify(value));
  const bundle = await signBlob(payload, await openKeyFile(join(site.folder, `keys/${key}.key`), undefined));
  return { payload: payload.toString('base64'), bundle: bundle.toString('base64') };
}

/** What an exporter who holds the key could do: a true manifest over changed lines. */
async function resealed(site: Site, lines: string[]): Promise<string> {
  const body = textOf(lines.slice(0, -1));
  const manifest = {
    ...decode(JSON.parse(lines.at(-1)!).payload),
    lines_sha256: createHash('sha256').update(body).digest('hex'),
  };
  return body + JSON.stringify({ kind: 'manifest', ...(await signed(site, 'promotion', manifest)) });
}

describe.skipIf(!hasPostgres)('evidence', () => {
  test('an export verifies with nothing but public keys, and holds one tenant', async () => {
    const site = await deploy();
    await Promise.all([populate(site), site.admit('For zenith alone', { ...IDENTITY, tenant: 'zenith' })]);
    const cwd = scratchFolder();
    const file = join(cwd, 'acme.jsonl');
    expect(await site.json('evidence', 'export', ...ACME, '--out', file)).toMatchObject({ status: 0 });
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect((await site.run('evidence', 'export', ...ACME, '--out', file)).stderr).toContain('already_exists');
    for (const name of readdirSync(join(site.folder, 'keys')).filter((name) => name.endsWith('.pub'))) {
      copyFileSync(join(site.folder, 'keys', name), join(cwd, name));
    }

    const { status, stdout } = await airlock(['evidence', 'verify', '--keys', '.', '--json'], {
      cwd,
      input: readFileSync(file),
    });
    expect({ status, ...JSON.parse(stdout) }).toMatchObject({
      status: 0,
      tenant: 'acme',
      records: 8,
      states: POPULATED,
    });
    expect(await site.json('evidence', 'verify', file, '--tenant', 'zenith')).toMatchObject({ status: 1 });
    expect(await (await deploy()).json('evidence', 'verify', file)).toMatchObject({ status: 1, faultCount: 9 });
    expect((await site.run('evidence', 'verify', 'airlock.json')).stderr).toContain('invalid_export');
    expect((await site.run('evidence', 'export', '--tenant', 'acne', '--out', 'none')).stderr).toContain('no_records');
    expect(existsSync(join(site.folder, 'none'))).toBe(false);
  });

  test('a cut, edited, thinned or padded export never passes', async () => {
    const { text, lines, verify } = await exported();
    expect((await verify(text)).outcome).toBe('PASS');
    for (const [at, line] of lines.entries()) {
      expect((await verify(textOf(lines.slice(0, at)))).faults.at(-1)!.reason).toBe('export_cut');
      expect((await verify(textOf(lines.toSpliced(at, 0, line)))).outcome).toBe('FAIL');
      if (at > 0) expect((await verify(textOf(lines.toSpliced(at, 1)))).outcome).not.toBe('PASS');
    }
    // The manifest's bundle ends with unsigned hints, which change nothing.
    const place = fc.integer({ min: lines[0]!.length + 1, max: text.lastIndexOf('"bundle"') });
    const property = fc.asyncProperty(place, fc.integer({ min: 0, max: 7 }), async (at, bit) => {
      const bytes = Buffer.from(text);
      expect((await verify(bytes.subarray(0, at), bytes.subarray(at))).outcome).toBe('PASS');
      expect((await verify(bytes.subarray(0, at))).outcome).toBe('INSUFFICIENT_DATA');
      bytes[at]! ^= 1 << bit;
      expect((await verify(bytes)).outcome).not.toBe('PASS');
    });
    await fc.assert(property, { seed: 4, numRuns: 40 });
    expect((await verify(`\ufeff${text.replaceAll('\n', '\r\n')}\r\n`)).outcome).toBe('PASS');
  });

  test('a true manifest does not make false evidence pass', async () => {
    const { site, ids, lines, verify } = await exported();
    const placeOf = (id: string) => lines.findIndex((line) => line.includes(`"quarantine_id":"${id}"`));
    async function faultsAfter(id: string, change: (parts: any) => unknown): Promise<string> {
      const line = JSON.parse(lines[placeOf(id)]!);
      await change(line.parts);
      const { faults } = await verify(await resealed(site, lines.with(placeOf(id), JSON.stringify(line))));
      return faults.map(({ detail }) => detail).join();
    }
    async function resign(parts: any, name: string, key: string, fields: object): Promise<Record<string, string>> {
      const { payload, bundle } = await signed(site, key, { ...decode(parts[name]), ...fields });
      Object.assign(parts, { [name]: payload, [`${name.replace('_receipt', '')}_bundle`]: bundle });
      return {
        [`${name}_sha256`]: sha256(Buffer.from(payload, 'base64')),
        [`${key}_bundle_sha256`]: sha256(Buffer.from(bundle, 'base64')),
      };
    }
    const decide = (parts: any, fields: object) => resign(parts, 'decision_receipt', 'promotion', fields);
    const revalidate = async (parts: any, fields: object) =>
      decide(parts, await resign(parts, 'validation_receipt', 'validation', fields));

    expect(await faultsAfter(ids.single, (parts) => revalidate(parts, {}))).toBe('');
    expect(await faultsAfter(ids.single, (parts) => revalidate(parts, { outcome: 'FAIL' }))).toContain('outcome');
    expect(
      await faultsAfter(ids.single, (parts) => revalidate(parts, { expires_at: '2001-01-01T00:00:00Z' })),
    ).toContain('expired');
    expect(await faultsAfter(ids.single, (parts) => decide(parts, { issued_at: '2999-01-01T00:00:00Z' }))).toContain(
      'after the record',
    );
    expect(await faultsAfter(ids.single, (parts) => resign(parts, 'decision_receipt', 'validation', {}))).toContain(
      'No trusted promotion',
    );
    const forgedFragment = (parts: any) => {
      const fragment = Buffer.from(Buffer.from(parts.fragment, 'base64').toString().replace('42', '43'));
      parts.fragment = fragment.toString('base64');
      return decide(parts, { context_fragment_sha256: sha256(fragment) });
    };
    expect(await faultsAfter(ids.single, forgedFragment)).toContain('than its projection gives');
    const chunk = JSON.parse(lines.find((line) => line.includes('"MERGED"'))!).record.quarantine_id;
    expect(await faultsAfter(chunk, (parts) => decide(parts, { merged_into: ids.single }))).toMatch(
      /assembled from|names it/,
    );

    const thinned = await verify(await resealed(site, lines.toSpliced(placeOf(ids.rejected), 1)));
    expect(thinned.faults).toMatchObject([{ reason: 'records_missing' }]);
  });

  test('a retired key still verifies, and an auditor can sign the manifest with a key of their own', async () => {
    const site = await deploy();
    await site.admit();
    for (const name of ['keys/quarantine-2', 'auditor']) expect((await site.run('keygen', name)).status).toBe(0);
    site.edit('airlock.json', ({ keys }) => {
      keys.quarantine = { private: 'keys/quarantine-2.key', public: ['keys/quarantine-2.pub', 'keys/quarantine.pub'] };
    });
    await site.gateway.reload();
    await site.admit();
    await site.run('evidence', 'export', ...ACME, '--key', 'auditor.key', '--out', 'out');
    const verify = ['evidence', 'verify', 'out', '--keys', 'keys'];
    expect(await site.json(...verify)).toMatchObject({
      status: 1,
      faults: [{ detail: 'No trusted key signed the manifest' }],
    });
    expect(await site.json(...verify, '--manifest-key', 'auditor.pub')).toMatchObject({ status: 0, records: 2 });
  });

  test.for([false, true])(
    'extract writes files that verify by themselves (cosign: %s)',
    async (withCosign, { skip }) => {
      if (withCosign && !hasCosign) skip();
      const site = await deploy();
      const { revoked } = await populate(site);
      await site.run('evidence', 'export', ...ACME, '--out', 'out');
      const { signed: files } = await site.json('evidence', 'extract', 'out', revoked, '--out', 'one');
      expect(files).toEqual(
        expect.arrayContaining([
          { file: 'decision.head.json', key: 'promotion' },
          { file: 'revocation.json', key: 'promotion' },
        ]),
      );
      expect(files).toHaveLength(9);
      for (const { file, key } of files) {
        const [path, publicKey] = [`one/${file}`, `keys/${key}.pub`];
        if (withCosign) expect(await cosignAccepts(site.folder, publicKey, path), file).toBe(true);
        else expect((await site.run('verify', path, '--key', publicKey)).status, file).toBe(0);
      }
    },
  );
});
