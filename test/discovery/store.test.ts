import { randomUUID } from 'node:crypto';
import { afterAll, expect, test } from 'vitest';
import type { Database } from '../../lib/database/database.js';
import { blobOf } from '../../lib/discovery/fetch/fetcher.js';
import { exportDecisions, replayDecision } from '../../lib/discovery/index.js';
import { advanceMark, keepDecision } from '../../lib/discovery/store.js';
import { Keyring, signBlob } from '../../lib/evidence/index.js';
import { canonicalizeValue } from '../../lib/json/index.js';
import { erase } from '../../lib/quarantine/operations/erase.js';
import { createTestDatabase } from '../support/database.js';
import { hasOpenssl, Pki } from '../support/pki.js';
import { decisionSigner, NAME, reasonOf, recordSigner, replayKeys, World } from './support.js';

const database = await createTestDatabase();
const discovery = database.as('discovery');
afterAll(() => database.close());

const mark = (version: bigint, sha256 = 'a') => ({ kind: 'crl', series: 's', version: `${version}`, sha256 }) as const;
const keep = (tenant: string, digests: string[] = []) =>
  discovery.query('SELECT airlock.keep_discovery_decision($1, $2, $3, $4, $5, $5, $6::text[], $7::bytea[])', [
    ...[tenant, randomUUID(), '2030-01-01T00:00:00.123Z', 'FAIL', Buffer.from('{}')],
    ...[digests, []],
  ]);
function keepAt(tenant_id: string, time: number, texts: string[], through: Database = discovery) {
  const decision: any = {
    tenant_id,
    decision_id: randomUUID(),
    decided_at: new Date(time).toISOString(),
    outcome: 'FAIL',
  };
  const payload = Buffer.from('{}');
  return keepDecision(through, {
    decision,
    payload,
    bundle: payload,
    inputs: texts.map((text) => blobOf(Buffer.from(text))),
  });
}
const DAY_MS = 86_400_000;
/** As if the inputs had been stored three days ago. */
const ageInputs = (tenant: string) =>
  database.admin.query(`DO $$ BEGIN SET LOCAL session_replication_role = replica;
    UPDATE airlock.discovery_inputs SET last_used_at = now() - interval '3 days' WHERE tenant_id = '${tenant}'; END $$`);
async function inputsOf(tenant: string) {
  const sql =
    "SELECT convert_from(bytes, 'UTF8') AS text FROM airlock.discovery_inputs WHERE tenant_id = $1 ORDER BY 1";
  return (await database.admin.query<{ text: string }>(sql, [tenant])).map(({ text }) => text);
}
const sweep = (retentionSeconds: number, tenant?: string) =>
  erase(database.as('operator'), { retentionSeconds, tenant });
async function exported(tenant: string) {
  const records = [];
  for await (const record of exportDecisions(database.as('auditor'), tenant)) records.push(record);
  return JSON.parse(JSON.stringify(records));
}

test('racing writers leave the highest mark, and each swap replaces what it read', async () => {
  const versions = [3n, 9n, 1n, 12n, 7n, 11n, 2n, 10n].map((step) => 2n ** 150n + step);
  const previous = await Promise.all(versions.map((version) => advanceMark(discovery, 'race', mark(version))));
  const replaced = previous.filter((earlier, at) => BigInt(earlier?.version ?? -1) < versions[at]!);
  expect(new Set(replaced.map((earlier) => earlier?.version)).size).toBe(replaced.length);
  expect(await advanceMark(discovery, 'race', mark(0n))).toEqual(mark(2n ** 150n + 12n));
  expect(await advanceMark(discovery, 'another', mark(0n))).toBeUndefined();
});

test('of two documents with one version, only one is first', async () => {
  const previous = await Promise.all(['a', 'b', 'c'].map((digest) => advanceMark(discovery, 'tie', mark(1n, digest))));
  expect(previous.filter((earlier) => earlier === undefined)).toHaveLength(1);
});

test('nobody can lower a mark or change evidence, the owner included', async () => {
  await advanceMark(discovery, 'fixed', mark(5n));
  await keepAt('fixed', Date.now(), ['policy']);
  const denied = { code: 'database_denied' };
  const lower = "SELECT airlock.swap_discovery_mark('fixed', 'crl', 's', '5', '4', 'a')";
  await expect(discovery.query(lower)).rejects.toMatchObject(denied);
  await expect(database.as('runtime').query(lower.replace("'4'", "'6'"))).rejects.toMatchObject(denied);
  for (const table of ['marks', 'inputs', 'decisions'].map((name) => `airlock.discovery_${name}`)) {
    for (const sql of [`DELETE FROM ${table}`, `TRUNCATE ${table}`, `UPDATE ${table} SET tenant_id = 'x'`]) {
      await expect(database.admin.query(sql)).rejects.toMatchObject(denied);
    }
  }
});

test('a decision is not kept without all its inputs', async () => {
  await expect(keep('partial', ['0'.repeat(64)])).rejects.toMatchObject({ code: 'read_back_mismatch' });
  expect(await exported('partial')).toEqual([]);
});

test('a retention erases old decisions and the inputs that only they name, and no mark', async () => {
  for (const tenant of ['aged', 'neighbour']) {
    await advanceMark(discovery, tenant, mark(5n));
    await keepAt(tenant, Date.now() - 3 * DAY_MS, ['old card', 'policy']);
    await ageInputs(tenant);
    await keepAt(tenant, Date.now() - DAY_MS / 2, ['new card', 'policy']);
  }
  expect(await sweep(4 * 86_400)).toMatchObject({ routeDecisions: 0 });
  expect(await inputsOf('aged')).toHaveLength(3);

  expect(await sweep(0, 'aged')).toMatchObject({ routeDecisions: 1 });
  expect(await inputsOf('aged')).toEqual(['new card', 'policy']);
  expect(await exported('aged')).toHaveLength(1);
  expect(await advanceMark(discovery, 'aged', mark(0n))).toEqual(mark(5n));
  expect(await inputsOf('neighbour')).toHaveLength(3);

  // The neighbour has no record of a message, by which a sweep would otherwise find it.
  expect(await sweep(0)).toMatchObject({ routeDecisions: 1 });
  expect(await inputsOf('neighbour')).toEqual(['new card', 'policy']);
  await expect(erase(discovery, { retentionSeconds: 0, tenant: 'aged' })).rejects.toMatchObject({
    code: 'database_denied',
  });
});

test('an input that a sweep erases while a decision is being kept is stored again', async () => {
  await keepAt('raced', Date.now() - 3 * DAY_MS, ['policy']);
  await ageInputs('raced');
  const racing: any = {
    async query(sql: string, values: any[]) {
      const rows = await discovery.query(sql, values);
      if (sql.startsWith('SELECT sha256')) expect(await sweep(0, 'raced')).toMatchObject({ routeDecisions: 1 });
      return rows;
    },
  };
  await keepAt('raced', Date.now(), ['policy'], racing);
  expect(await exported('raced')).toMatchObject([{ inputs: [btoa('policy')] }]);
});

test('the export pages through decisions made in one instant', async () => {
  await Promise.all(Array.from({ length: 205 }, () => keep('many')));
  const ids = (await exported('many')).map(({ id }: any) => id);
  expect([ids.length, new Set(ids).size]).toEqual([205, 205]);
});

test.skipIf(!hasOpenssl)('decisions replay offline, and altered ones do not', async () => {
  const pki = new Pki();
  const world = await World.start(pki);
  const options = { tenant: 'audited', bindings: ['JSONRPC'] };
  const open = () => world.open(discovery, (profile) => (profile.fetch.second_fetch = true));
  const first = await open();
  await first.resolve(NAME, options);
  await first.resolve(NAME, { ...options, tenant: 'unrelated' });
  await first.resolveName(NAME, options);
  expect(await first.resolveName('nobody.example', options)).not.toHaveProperty('id');
  await first.checkClientCertificate(world.issue().chain, options);
  const old = world.pages.get('/ca.crl')!;
  world.ca.revoke([world.certificate.serial]);
  world.publishCrl();
  await (await open()).resolve(NAME, options);
  world.pages.set('/ca.crl', old);
  await (await open()).resolve(NAME, options);
  await world.close();
  await (await open()).resolve(NAME, options);
  pki.remove();

  const records = await exported('audited');
  const replayed: any[] = await Promise.all(records.map((record: object) => replayDecision(record, replayKeys)));
  expect(replayed.map(({ outcome, sameBuild, decision }) => [outcome, sameBuild, decision?.reason])).toEqual(
    [null, null, null, 'certificate_revoked', 'crl_rollback', 'fetch_failed'].map((reason) => ['PASS', true, reason]),
  );

  const verdict = async (record: object, keys: object = {}) =>
    reasonOf(await replayDecision(record, { ...replayKeys, ...keys }));
  const [passed, , , revoked] = records;
  const strangers = new Keyring([recordSigner.publicKey]);
  expect(await verdict({})).toBe('replay_record_invalid');
  expect(await verdict({ ...passed, payload: revoked.payload })).toBe('replay_signature_invalid');
  expect(await verdict(passed, { discovery: strangers })).toBe('replay_signature_invalid');
  expect(await verdict(passed, { policy: strangers })).toBe('replay_policy_untrusted');
  expect(await verdict({ ...passed, tenant: 'unrelated' })).toBe('replay_misfiled');
  for (const at of passed.inputs.keys()) {
    expect(await verdict({ ...passed, inputs: passed.inputs.with(at, 'AAAA') })).toBe('replay_input_missing');
  }

  // Even the holder of the discovery key cannot sign a verdict that its inputs do not give.
  async function resigned(record: any, edit: (decision: any) => unknown) {
    const decision = JSON.parse(atob(record.payload));
    edit(decision);
    const payload = canonicalizeValue(decision);
    const bundle = await signBlob(payload, decisionSigner);
    return verdict({ ...record, payload: payload.toString('base64'), bundle: bundle.toString('base64') });
  }
  expect(await resigned(passed, () => {})).toBe('PASS');
  expect(await resigned(revoked, (decision) => Object.assign(decision, { outcome: 'PASS', reason: null }))).toBe(
    'replay_differs',
  );
  for (const edit of [
    (decision: any) => (decision.route.interface.url += '2'),
    (decision: any) => (decision.expires_at = '2099-01-01T00:00:00.000Z'),
    (decision: any) => decision.fetches.pop(),
    (decision: any) => (decision.fetches[0].url += '2'),
    (decision: any) => (decision.fetches[0].address = '10.0.0.1'),
  ]) {
    expect(await resigned(passed, edit)).toBe('replay_differs');
  }
});
