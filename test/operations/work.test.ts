import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { IDENTITY, message } from '../support/airlock.js';
import { CLI_PATH } from '../support/cli.js';
import { hasPostgres } from '../support/database.js';
import { ACME, deploy, expiring, HOSTILE, type Site } from './support.js';

const SOON = { timeout: 60_000 };
const NOW = ['work', '--once', '--idle', '0s'];

const stateOf = async (site: Site, id: string) =>
  (await site.sql(`SELECT state FROM airlock.records WHERE quarantine_id = '${id}'`))[0].state;

describe.skipIf(!hasPostgres)('work', () => {
  test('promotes, rejects and expires what was left, but not what a gateway may still hold', async () => {
    const site = await deploy();
    await expiring(site, site.quarantine);
    const [good] = await Promise.all([site.quarantine(), site.quarantine(HOSTILE)]);
    expect(await site.json('work', '--once', '--idle', '10m')).toEqual({
      status: 0,
      promoted: 0,
      rejected: 0,
      expired: 1,
      left: {},
    });
    expect(await site.json(...NOW)).toEqual({ status: 0, promoted: 1, rejected: 1, expired: 0, left: {} });
    expect(await site.gateway.loadForContext(good, IDENTITY)).toMatchObject({ outcome: 'PASS' });
  });

  test('two workers race over several pages, and a damaged record holds up no other', async () => {
    const site = await deploy();
    const [id] = await Promise.all(Array.from({ length: 600 }, () => site.quarantine()));
    await site.tamper(`UPDATE airlock.arrivals SET raw_message = '{}' WHERE quarantine_id = '${id}'`);
    for (const report of await Promise.all([site.json(...NOW), site.json(...NOW)])) {
      expect(report).toMatchObject({ status: 2, left: { stored_evidence_invalid: { count: 1, id } } });
    }
    expect(await site.json('reconcile')).toMatchObject({ states: { PROMOTED: 599, QUARANTINED: 1 }, faultCount: 1 });
  });

  test("decides nothing without the gateway's classifier", async () => {
    const site = await deploy();
    await (await site.open({ classifier: async () => 'strong' })).quarantine(message(), IDENTITY);
    expect(await site.json(...NOW)).toMatchObject({ status: 2, promoted: 0, left: { not_configured: { count: 1 } } });
    writeFileSync(join(site.folder, 'options.mjs'), "export default { classifier: async () => 'strong' };");
    expect(await site.json(...NOW, '--options', 'options.mjs')).toMatchObject({ promoted: 0, rejected: 1 });
  });

  test('outlives an outage, reloads on SIGHUP and stops on SIGTERM', async () => {
    const site = await deploy();
    const worker = spawn(process.execPath, [CLI_PATH, 'work', '--idle', '0s', '--interval', '0.1s'], {
      env: { ...process.env, AIRLOCK_CONFIG: site.folder },
    });
    onTestFinished(() => void worker.kill('SIGKILL'));
    let said = '';
    worker.stderr.on('data', (text) => {
      said += text;
    });
    const reaches = (id: string, state: string) => expect.poll(() => stateOf(site, id), SOON).toBe(state);
    const says = (text: string) => expect.poll(() => said, SOON).toContain(text);
    await reaches(await site.quarantine(HOSTILE), 'REJECTED');

    await site.sql('ALTER SCHEMA airlock RENAME TO away');
    await says('no airlock schema');
    await site.sql('ALTER SCHEMA away RENAME TO airlock');

    site.edit('policies/validation.json', (policy) => Object.assign(policy, { on_strong: 'annotate' }));
    worker.kill('SIGHUP');
    await says('kept the old configuration');
    await reaches(await site.quarantine(HOSTILE), 'REJECTED');
    await site.setPolicy('validation', {});
    worker.kill('SIGHUP');
    await says('reloaded');
    await reaches(await site.quarantine(HOSTILE), 'PROMOTED');

    worker.kill('SIGTERM');
    expect(await once(worker, 'exit')).toEqual([0, null]);
  });
});

describe.skipIf(!hasPostgres)('sweep', () => {
  test('erases only under a retention, and leaves tombstones and the heads still needed', async () => {
    const site = await deploy();
    const body = message();
    const [first] = await expiring(site, () =>
      Promise.all([site.gateway.admit(body, IDENTITY), site.admit(HOSTILE), site.quarantine(), site.quarantine()]),
    );
    const [live] = await Promise.all([site.admit(), site.admit(), site.quarantine()]);
    await site.sql(
      `INSERT INTO airlock.executions VALUES ('acme', '${first.id}', '${live}', '${live}', now(), 'done')`,
    );

    // Two, unless this machine was so busy that a record expired while it was being admitted.
    const overdue = await site.sql("SELECT FROM airlock.records WHERE state = 'QUARANTINED' AND expires_at < now()");
    expect(await site.json('sweep', '--config', 'promoter.json')).toEqual({
      status: 0,
      expired: Math.max(overdue.length, 2),
      left: {},
      erased: null,
    });
    expect((await site.json('sweep', '--retention', '1h')).erased).toMatchObject({
      records: 0,
      heads: 0,
      executions: 0,
    });
    expect((await site.json('sweep', '--retention', '0s', '--tenant', 'other')).erased).toMatchObject({ records: 0 });
    for (const unclear of ['30', '6M', '-1d'])
      expect((await site.run('sweep', `--retention=${unclear}`)).status).toBe(2);
    const { erased } = await site.json('sweep', '--retention', '0s');
    expect(erased).toMatchObject({ records: 4, executions: 1 });
    expect(erased.heads).toBeGreaterThan(0);

    expect(await site.sql('SELECT FROM airlock.arrivals')).toHaveLength(3);
    expect(await site.json('reconcile')).toMatchObject({
      outcome: 'PASS',
      records: 7,
      erased: 4,
      states: { QUARANTINED: 1 },
    });
    await site.run('evidence', 'export', ...ACME, '--out', 'out');
    expect(await site.json('evidence', 'verify', 'out')).toMatchObject({ outcome: 'PASS', erased: 4 });
    expect(await site.gateway.loadForContext(live, IDENTITY)).toMatchObject({ outcome: 'PASS' });
    expect(await site.gateway.admit(body, IDENTITY)).toMatchObject({ id: first.id });
    expect(await site.gateway.loadForContext(first.id!, IDENTITY)).toMatchObject({ reason: 'expired' });
    expect((await site.run('show', first.id!, ...ACME, '--raw')).stderr).toContain('no longer stored');
    expect((await site.json('readmit', first.id!, ...ACME)).detail).toContain('erased');
  });

  test('goes through several pages, and keeps the head of a record that it could not expire', async () => {
    const site = await deploy();
    const [stuck] = await expiring(site, () => Promise.all(Array.from({ length: 1100 }, () => site.quarantine())));
    const flip = `UPDATE airlock.arrivals SET quarantine_bundle = set_byte(quarantine_bundle, 50, get_byte(quarantine_bundle, 50) # 1)
      WHERE quarantine_id = '${stuck}'`;
    await site.tamper(flip);
    expect(await site.json('sweep', '--retention', '0s')).toMatchObject({
      status: 2,
      expired: 1099,
      erased: { records: 1099 },
    });
    await site.tamper(flip);
    expect(await site.json('sweep', '--retention', '0s')).toMatchObject({
      status: 0,
      expired: 1,
      erased: { records: 1 },
    });
    expect(await site.sql('SELECT FROM airlock.heads')).toEqual([]);
  });
});
