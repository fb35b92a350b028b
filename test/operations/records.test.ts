import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { IDENTITY, jsonBytes, message } from '../support/airlock.js';
import { hasPostgres } from '../support/database.js';
import { ACME, deploy, expiring, HOSTILE, populate, stream } from './support.js';

describe.skipIf(!hasPostgres)('list and show', () => {
  test('list filters and pages, newest first', async () => {
    const site = await deploy();
    const rejected = await site.admit(HOSTILE);
    const rest = await Promise.all(Array.from({ length: 600 }, () => site.admit()));
    const ids = async (...words: string[]) => (await site.run('list', ...ACME, ...words)).stdout.match(/^\S+/gm) ?? [];
    expect(await ids('--limit', '1000', '--since', '1h')).toEqual([rejected, ...rest].sort().reverse());
    expect(await ids('--state', 'rejected', '--source', 'booker', '--work-scope', 'trip-1')).toEqual([rejected]);
    expect(await ids('--since', '2999-01-01')).toEqual([]);
    expect((await site.run('list', ...ACME)).stderr).toContain('more than 50');
    expect(await site.json('list', ...ACME, '--reason', 'suspicious_content')).toMatchObject({
      quarantine_id: rejected,
    });
    expect(await site.json('list', ...ACME, '--counts')).toEqual({ status: 0, quarantined: 601 });
  });

  test("show says why, and gives the peer's words only to the auditor, escaped", async () => {
    const site = await deploy();
    const body = message([`${HOSTILE} \u009b2J \u202e`]);
    const id = (await site.gateway.admit(body, IDENTITY)).id!;
    const { status, stdout } = await site.run('show', id.toUpperCase(), ...ACME);
    expect(status).toBe(0);
    expect(stdout).toMatch(
      /state +REJECTED\nreason +suspicious_content.*\nfound +\w.*\nat +parts\[0\]\.text\n[\s\S]*evidence +verified/,
    );
    expect(stdout + JSON.stringify(await site.json('show', id, ...ACME))).not.toContain('refund');

    expect((await site.run('show', id, ...ACME, '--raw')).stdout).toContain(`${HOSTILE} \\u009b2J \\u202e`);
    expect((await site.json('show', id, ...ACME, '--raw')).raw).toBe(body.toString('base64'));
    expect((await site.run('show', id, '--tenant', 'other')).stderr).toContain('not_found');
    site.edit('operator.json', ({ databases }) => Object.assign(databases, { auditor: databases.operator }));
    expect(await site.run('show', id, ...ACME, '--raw')).toMatchObject({
      stdout: '',
      stderr: expect.stringContaining('database_denied'),
    });
    await site.tamper("UPDATE airlock.arrivals SET raw_message = '{}'");
    expect(await site.json('show', id, ...ACME)).toMatchObject({ status: 2, fault: { reason: 'evidence_mismatch' } });
    rmSync(join(site.folder, 'operator.json'));
    expect((await site.run('show', id, ...ACME)).stderr).toContain('operator or auditor login');
  });
});

describe.skipIf(!hasPostgres)('revoke and readmit', () => {
  test('revoke withdraws a fragment, and can be repeated', async () => {
    const site = await deploy();
    const id = await site.admit();
    for (const config of ['promoter.json', '.'])
      expect((await site.run('revoke', id, ...ACME, '--config', config)).status).toBe(0);
    expect(await site.gateway.loadForContext(id, IDENTITY)).toMatchObject({ reason: 'revoked' });
    expect(await site.json('revoke', await site.admit(HOSTILE), ...ACME)).toMatchObject({
      status: 2,
      reason: 'not_promoted',
    });
  });

  test("readmit makes one linked record under today's policy, however often it is run", async () => {
    const site = await deploy();
    const request = { messageId: 'm-1', role: 'ROLE_USER', parts: [{ text: HOSTILE }] };
    const body = jsonBytes({ jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message: request } });
    const original = (await site.gateway.admit(body, IDENTITY)).id!;
    const again = await site.json('readmit', original, ...ACME);
    expect(again).toMatchObject({ status: 1, reason: 'suspicious_content', duplicate: false });

    await site.setPolicy('validation', { on_strong: 'annotate' });
    expect(await site.json('readmit', original, ...ACME)).toMatchObject({ status: 1, id: again.id, duplicate: true });
    const { id, ...result } = await site.json('readmit', again.id, ...ACME);
    expect(result).toMatchObject({ status: 0, duplicate: false });
    await site.setPolicy('validation', { policy_version: '3' });
    expect(await site.json('readmit', again.id, ...ACME)).toMatchObject({ status: 0, id, duplicate: true });

    expect(await site.gateway.loadForContext(id, IDENTITY)).toMatchObject({
      fragment: { projection: { requests: [HOSTILE] } },
    });
    expect((await site.json('show', id, ...ACME)).receipt).toMatchObject({
      readmits: again.id,
      dialect: '1.0-jsonrpc',
    });
    expect(await site.json('show', original, ...ACME)).toMatchObject({
      record: { state: 'REJECTED' },
      readmittedAs: again.id,
    });
    expect(await site.json('reconcile', ...ACME, '--transport-count', '1')).toMatchObject({
      outcome: 'PASS',
      readmitted: 2,
    });
  });

  test('readmit says why it cannot', async () => {
    const site = await deploy();
    const expired = await expiring(site, site.quarantine);
    await site.run('sweep');
    const { loaded, revoked, rejected, waiting } = await populate(site);
    const [chunk] = await stream(site, HOSTILE.slice(0, 15), HOSTILE.slice(15));
    const why = async (id: string) => (await site.json('readmit', id, ...ACME)).detail;
    expect(await Promise.all([loaded, revoked, waiting, chunk!.id!].map(why))).toEqual(
      ['PROMOTED', 'REVOKED', 'airlock work', 'chunk'].map((word) => expect.stringContaining(word)),
    );
    expect(await site.json('readmit', expired, ...ACME)).toMatchObject({ outcome: 'PASS' });

    const classified = await site.open({ classifier: async () => 'strong' });
    expect(await why((await classified.admit(message(), IDENTITY)).id!)).toContain('`classifier`');
    const squatted = await site.admit(HOSTILE);
    await site.gateway.admit(message(), IDENTITY, { deliveryId: `a2a-airlock readmits ${squatted}` });
    expect(await why(squatted)).toContain('is taken');

    await site.setPolicy('ingress', { allowed_part_media_types: ['image/png'] });
    expect(await why(rejected)).toContain('media type');
    expect(await site.json('list', ...ACME, '--counts')).not.toHaveProperty('media_type_not_allowed');
    await site.setPolicy('ingress', { allow_self_issued_transport_receipts: false });
    expect(await why(rejected)).toContain('outside transport');
    await site.tamper(`UPDATE airlock.arrivals SET raw_message = '${message()}' WHERE quarantine_id = '${rejected}'`);
    expect(await why(rejected)).toContain('raw_sha256');
  });
});
