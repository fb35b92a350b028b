import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Deployment } from '../../lib/quarantine/operations/deployment.js';
import { DossierReader, takeCensus } from '../../lib/quarantine/operations/read.js';
import { type ReconcileOptions, reconcile } from '../../lib/quarantine/operations/reconcile.js';
import { IDENTITY, message } from '../support/airlock.js';
import { hasPostgres } from '../support/database.js';
import { ACME, deploy, expiring, POPULATED, populate, type Site } from './support.js';

async function operate(site: Site) {
  const deployment = new Deployment(site.folder);
  onTestFinished(() => deployment.close());
  const [database, keyrings] = [await deployment.login('operator'), await deployment.keyrings()];
  return { database, check: (options?: ReconcileOptions) => reconcile(database, keyrings, 'acme', options) };
}

describe.skipIf(!hasPostgres)('reconcile', () => {
  test('accounts for every state and every refusal, with no private key', async () => {
    const site = await deploy();
    await populate(site);
    await site.gateway.admit(Buffer.from('{'), IDENTITY);
    await site.admit(undefined, { ...IDENTITY, tenant: 'zenith' });
    for (const stage of ['transport', 'quarantine', 'promotion']) rmSync(join(site.folder, `keys/${stage}.key`));

    expect(await site.json('reconcile', ...ACME, '--transport-count', '9')).toMatchObject({
      status: 0,
      outcome: 'PASS',
      states: POPULATED,
      loaded: 1,
      ingress: { quarantined: 8, invalid_json: 1 },
    });
    expect((await site.run('reconcile')).stdout).toMatch(/^PASS acme\n[\s\S]*\nPASS zenith\n/);
    expect(await site.json('reconcile', '--tenant', 'acne')).toMatchObject({
      status: 2,
      faults: [{ reason: 'no_records' }],
    });

    const { check } = await operate(site);
    expect((await check({ transportCount: 10 })).outcome).toBe('INSUFFICIENT_DATA');
    expect((await check({ transportCount: 8 })).outcome).toBe('ERROR');
    expect((await check({ transportCount: 0, day: '2001-01-01' })).outcome).toBe('PASS');
  });

  test('finds a change to any stored value, and anything taken away', async () => {
    const site = await deploy();
    const { loaded, single, revoked, rejected, waiting } = await populate(site);
    const { check } = await operate(site);
    const tables = ['records', 'arrivals', 'transitions', 'heads', 'policies', 'ingress_counts'];
    await site.sql(tables.map((table) => `CREATE TABLE saved_${table} AS TABLE airlock.${table}`).join(';'));
    const restore = tables
      .map((table) => `DELETE FROM airlock.${table}; INSERT INTO airlock.${table} TABLE saved_${table};`)
      .join('');

    const set = (table: string, change: string, id: string) =>
      `UPDATE airlock.${table} SET ${change} WHERE quarantine_id = '${id}'`;
    const flip = (column: string) =>
      `${column} = set_byte(${column}, length(${column}) - 3, get_byte(${column}, length(${column}) - 3) # 1)`;
    const remove = (table: string, id: string) => `DELETE FROM airlock.${table} WHERE quarantine_id = '${id}'`;
    const errors = [
      ...['raw_message', 'transport_receipt', 'transport_bundle', 'quarantine_receipt', 'quarantine_bundle'].map(
        (column) => set('arrivals', flip(column), loaded),
      ),
      ...[
        'receipt',
        'bundle',
        'validation_receipt',
        'validation_bundle',
        'projection_frame',
        'projection_bundle',
        'fragment',
      ].map((column) => set('transitions', flip(column), loaded)),
      ...['run_in_frame', 'run_in_fragment', 'run_bytes'].map((column) =>
        set('transitions', `${column} = ${column} + 1`, loaded),
      ),
      set('arrivals', flip('quarantine_receipt'), single),
      ...[
        "work_scope_id = 'x'",
        "target_agent_id = 'x'",
        "source_agent_id = 'x'",
        "codes = 'x'",
        "reason = 'x'",
        'row_version = 2',
      ]
        .concat([
          "expires_at = expires_at + '1 day'",
          'awaits_assembly = true',
          'erased_at = now()',
          "loaded_at = now() + '1 day'",
        ])
        .map((change) => set('records', change, loaded)),
      set('records', "state = 'PROMOTED', reason = NULL", rejected),
      set('records', "state = 'PROMOTED', row_version = 1, reason = NULL", revoked),
      set('records', "state = 'QUARANTINED', row_version = 0", single),
      set('records', 'loaded_at = now()', waiting),
      set('transitions', "fragment = 'x'", rejected),
      `UPDATE airlock.heads SET bundle = (SELECT bundle FROM airlock.policies LIMIT 1)`,
      `UPDATE airlock.policies SET bundle = (SELECT bundle FROM airlock.heads LIMIT 1)`,
      'DELETE FROM airlock.ingress_counts',
    ];
    const gaps = [
      ...['records', 'arrivals', 'transitions'].map((table) => remove(table, single)),
      set('records', "state = 'PROMOTED', row_version = 1", waiting),
      'DELETE FROM airlock.heads',
      'DELETE FROM airlock.policies',
    ];
    for (const change of [...errors, ...gaps]) {
      await site.tamper(restore + change);
      expect((await check()).outcome, change).toBe(errors.includes(change) ? 'ERROR' : 'INSUFFICIENT_DATA');
    }
    await site.tamper(restore);
    expect((await check()).outcome).toBe('PASS');
  });

  test('a record that expired in quarantine passes only once that is signed', async () => {
    const site = await deploy();
    const id = await expiring(site, site.quarantine);
    expect(await site.json('reconcile')).toMatchObject({
      outcome: 'INSUFFICIENT_DATA',
      faults: [{ id, reason: 'expiry_unsigned' }],
    });
    await site.run('sweep');
    expect(await site.json('reconcile')).toMatchObject({ outcome: 'PASS', states: { EXPIRED: 1 } });
  });

  test('passes over several pages while traffic flows', async () => {
    const site = await deploy();
    const { check } = await operate(site);
    await Promise.all(Array.from({ length: 1100 }, () => site.admit()));
    let isFlowing = true;
    const senders = Array.from({ length: 4 }, async () => {
      while (isFlowing) await site.gateway.revoke(await site.admit(), IDENTITY);
    });
    const reports = [await check(), await check(), await check()];
    isFlowing = false;
    await Promise.all(senders);
    expect(reports.flatMap(({ faults }) => faults)).toEqual([]);
    expect(reports[2]!.records).toBeGreaterThan(Math.max(1100, reports[0]!.records));
  });

  test('pages are bounded in bytes, and give the operator no peer text', async () => {
    const site = await deploy();
    const text = 'A zebra crossing. '.repeat(50_000);
    for (let count = 0; count < 4; count++) await site.gateway.admit(message([text]), IDENTITY);
    const { database } = await operate(site);
    const pages = [];
    for await (const page of new DossierReader(database, 'acme', false).pages(await takeCensus(database, 'acme')))
      pages.push(page);
    expect(pages.map(({ dossiers }) => dossiers.length)).toEqual([2, 2]);
    expect(Object.values(pages[0]!.dossiers[0]!.parts).join()).not.toContain('zebra');
    await expect(
      new DossierReader(database, 'acme', true).pages(await takeCensus(database, 'acme')).next(),
    ).rejects.toMatchObject({
      code: 'database_denied',
    });
  });

  test('a confined login sees its own tenant, and is refused any other', async () => {
    const site = await deploy();
    await Promise.all(['acme', 'zenith'].map((tenant) => site.admit(undefined, { ...IDENTITY, tenant })));
    const confined = await deploy({ adminUrl: site.adminUrl, tenants: ['zenith'] });
    // Its keys are its own, so it does not trust what the first deployment signed.
    expect(await confined.json('reconcile')).toMatchObject({
      tenant: 'zenith',
      faults: [{ reason: 'invalid_signature' }],
    });
    for (const words of [['reconcile'], ['list'], ['evidence', 'export'], ['sweep', '--retention', '0s']]) {
      const { status, stdout, stderr } = await confined.run(...words, ...ACME);
      expect({ status, stdout, stderr }).toEqual({
        status: 2,
        stdout: '',
        stderr: expect.stringContaining('database_denied'),
      });
    }
  });
});
