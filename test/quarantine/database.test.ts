import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { ROLES } from '../../lib/database/database.js';
import { createLogins } from '../../lib/database/logins.js';
import { asAdministrator } from '../../lib/database/migrate.js';
import { connectPostgres } from '../../lib/database/postgres.js';
import { signBlob } from '../../lib/evidence/bundle.js';
import { sha256 } from '../../lib/json/index.js';
import { IDENTITY, jsonBytes, message, openTestAirlock, type TestAirlock } from '../support/airlock.js';
import { createTestDatabase, hasPostgres } from '../support/database.js';
import { admitAndLoad, HOSTILE, parsed, passed } from './support.js';

let fixture: TestAirlock;
beforeAll(async () => {
  fixture = await openTestAirlock();
});
afterAll(() => fixture.close());

const sql = (text: string, values: any[] = []) => fixture.database.admin.query<any>(text, values);
const DENIED = { code: 'database_denied' };
const TABLES = ['records', 'deliveries', 'arrivals', 'transitions', 'heads', 'policies', 'ingress_counts', 'logins'];

describe('roles', () => {
  test('each step can be called only by its own roles', async () => {
    const rows = await sql(
      `SELECT proname, string_agg(role, ' ' ORDER BY role) AS roles FROM pg_proc, unnest($1::text[]) role
       WHERE pronamespace = 'airlock'::regnamespace AND prosecdef AND has_function_privilege('airlock_' || role, oid, 'EXECUTE')
       GROUP BY 1`,
      [ROLES],
    );
    expect(Object.fromEntries(rows.map((row) => [row.proname, row.roles]))).toMatchObject({
      hold: 'ingress',
      count_refusals: 'ingress',
      read_records: 'projector promoter validator',
      read_raw: 'projector validator',
      read_preceding_text: 'validator',
      list_waiting: 'promoter',
      decide: 'promoter',
      load: 'assembler',
      load_history: 'assembler',
    });
  });

  test.each(ROLES)('%s can write no table, and only the auditor reads content', async (role) => {
    const database = fixture.database.as(role);
    for (const table of TABLES) {
      await expect(database.query(`INSERT INTO airlock.${table} DEFAULT VALUES`)).rejects.toMatchObject(DENIED);
      await expect(database.query(`DELETE FROM airlock.${table}`)).rejects.toMatchObject(DENIED);
    }
    await expect(database.query(`UPDATE airlock.records SET state = 'PROMOTED'`)).rejects.toMatchObject(DENIED);
    await expect(database.query(`SELECT airlock.release_fragments('{}', '{}', '{}', '{}')`)).rejects.toMatchObject(
      DENIED,
    );
    for (const content of [
      'raw_message FROM airlock.arrivals',
      'artifact_text FROM airlock.arrivals',
      'projection_frame FROM airlock.transitions',
      'fragment FROM airlock.transitions',
    ]) {
      const outcome = await database.query(`SELECT ${content}`).then(
        () => 'read',
        (error) => error.code,
      );
      expect(outcome).toBe(role === 'auditor' ? 'read' : 'database_denied');
    }
  });

  test('a projector reads raw bytes only while they wait', async () => {
    const { id } = await admitAndLoad(fixture.airlock, message());
    expect(await fixture.database.as('projector').query(`SELECT airlock.read_raw('acme', $1)`, [id])).toEqual([]);
  });

  test.skipIf(!hasPostgres)('a login confined to one tenant reaches no other', async () => {
    const urls = await createLogins(fixture.database.adminUrl!, ['globex']);
    const databases = Object.fromEntries(ROLES.map((role) => [role, connectPostgres(urls[role])]));
    const confined = await fixture.another({ databases });
    const { id } = passed(await fixture.airlock.admit(message(), IDENTITY));
    const results = await Promise.all(
      ['acme', 'globex', 'acme'].map((tenant) => confined.admit(message(), { ...IDENTITY, tenant })),
    );
    expect(results).toMatchObject([{ reason: 'database_denied' }, { outcome: 'PASS' }, { reason: 'database_denied' }]);
    expect(await confined.loadForContext(id, IDENTITY)).toMatchObject({ reason: 'database_denied' });
    expect(await confined.revoke(id, IDENTITY)).toMatchObject({ reason: 'database_denied' });
    expect(await databases.auditor!.query('SELECT DISTINCT tenant_id FROM airlock.arrivals')).toEqual([
      { tenant_id: 'globex' },
    ]);
    await confined.close();
    await Promise.all(Object.values(databases).map((database) => database.close()));
  });

  test.skipIf(!hasPostgres)("another deployment's login on the same server reaches nothing", async () => {
    await admitAndLoad(fixture.airlock, message());
    const other = await createTestDatabase();
    const stranger = connectPostgres(new URL(new URL(fixture.database.adminUrl!).pathname, other.urls!.auditor).href);
    expect(await stranger.query('SELECT FROM airlock.arrivals UNION ALL SELECT FROM airlock.policies')).toEqual([]);
    await Promise.all([stranger.close(), other.close()]);
  });
});

test('not even the owner can change a binding, undo a move or a use, or remove evidence', async () => {
  const { id } = await admitAndLoad(fixture.airlock, message());
  const rejected = await fixture.airlock.admit(message([HOSTILE]), IDENTITY);
  const changes = [
    [id, `UPDATE airlock.records SET work_scope_id = 'other'`],
    [id, `UPDATE airlock.records SET expires_at = expires_at + interval '1 day'`],
    [id, `UPDATE airlock.records SET state = 'QUARANTINED', row_version = 2`],
    [id, `UPDATE airlock.records SET state = 'REVOKED'`],
    [id, 'UPDATE airlock.records SET loaded_at = NULL, use_id = NULL'],
    [id, 'UPDATE airlock.records SET erased_at = now()'],
    [rejected.id, `UPDATE airlock.records SET state = 'PROMOTED', row_version = 2`],
    [rejected.id, `UPDATE airlock.records SET use_id = 'u', loaded_at = now()`],
    [id, `UPDATE airlock.arrivals SET raw_message = ''`],
    [id, `UPDATE airlock.transitions SET fragment = ''`],
    ...['records', 'deliveries', 'arrivals', 'transitions'].map((table) => [id, `DELETE FROM airlock.${table}`]),
  ];
  for (const [target, change] of changes) {
    await expect(sql(`${change} WHERE quarantine_id = $1`, [target]), change).rejects.toMatchObject(DENIED);
  }
  await expect(sql('TRUNCATE airlock.deliveries')).rejects.toMatchObject(DENIED);
});

describe('read-back', () => {
  const OTHER_VALUES: Record<string, (column: string) => string> = {
    bytea: (column) => `coalesce(NEW.${column}, '') || '\\x20'::bytea`,
    text: (column) => `coalesce(NEW.${column}, '') || 'x'`,
    uuid: () => 'gen_random_uuid()',
    bool: (column) => `NOT NEW.${column}`,
    int4: (column) => `NEW.${column} + 1`,
    int8: () => 'NULL',
    timestamptz: (column) => `coalesce(NEW.${column}, now()) - interval '1 second'`,
    state: () => `'REJECTED'`,
  };

  async function withTrigger(table: string, body: string, run: () => Promise<void>, when = 'BEFORE INSERT') {
    await sql(
      `CREATE OR REPLACE FUNCTION public.tamper() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body}; RETURN NEW; END $$`,
    );
    await sql(`CREATE TRIGGER tamper ${when} ON airlock.${table} FOR EACH ROW EXECUTE FUNCTION public.tamper()`);
    try {
      await run();
    } finally {
      await sql(`DROP TRIGGER tamper ON airlock.${table}`);
    }
  }

  const chunk = () =>
    jsonBytes({
      artifactUpdate: { taskId: 't', contextId: 'c', artifact: { artifactId: 'a', parts: [{ text: 'Hi' }] } },
    });
  const promotedCount = async () =>
    (await sql(`SELECT count(*)::int FROM airlock.records WHERE state = 'PROMOTED'`))[0].count;

  test.each(['records', 'deliveries', 'arrivals', 'transitions', 'heads', 'policies'])(
    'a trigger that changes any value of %s releases nothing',
    async (table) => {
      const columns = await sql(
        `SELECT column_name AS name, udt_name AS type FROM information_schema.columns WHERE (table_schema, table_name) = ('airlock', $1)`,
        [table],
      );
      expect(columns.length).toBeGreaterThan(3);
      for (const { name, type } of columns) {
        // New policies and keys each time, so that they too are stored anew.
        const fresh = await openTestAirlock({}, fixture.database);
        const before = await promotedCount();
        await withTrigger(table, `NEW.${name} := ${OTHER_VALUES[type]!(name)}`, async () => {
          // Two at once share a signature, and so store a head.
          const results = await Promise.all(
            [1, 2].map(() => fresh.airlock.admit(chunk(), IDENTITY, { deliveryId: randomUUID() })),
          );
          expect(results, name).toMatchObject([1, 2].map(() => ({ outcome: 'ERROR', reason: 'read_back_mismatch' })));
        });
        expect(await promotedCount()).toBe(before);
        await fresh.close();
      }
    },
  );

  test('a row that a trigger drops is missed, and its neighbours pass', async () => {
    await withTrigger('arrivals', `IF position('DOOMED' IN NEW.raw_message) > 0 THEN RETURN NULL; END IF`, async () => {
      const results = await Promise.all(
        ['a', 'b', 'DOOMED', 'c'].map((text) => fixture.airlock.admit(message([text]), IDENTITY)),
      );
      expect(results.map(({ outcome }) => outcome)).toEqual(['PASS', 'PASS', 'ERROR', 'PASS']);
      for (const place of [0, 1, 3]) passed(await fixture.airlock.loadForContext(results[place]!.id!, IDENTITY));
    });
  });

  test('a use that is not stored releases nothing', async () => {
    const { id } = passed(await fixture.airlock.admit(message(), IDENTITY));
    const undo = 'NEW.loaded_at := NULL; NEW.use_id := NULL';
    await withTrigger(
      'records',
      undo,
      async () => expect(await fixture.airlock.loadForContext(id, IDENTITY)).not.toHaveProperty('text'),
      'BEFORE UPDATE',
    );
  });

  test.skipIf(!hasPostgres)("a refused row reaches neither the error nor the server's log", async () => {
    await withTrigger('arrivals', 'NEW.transport_bundle := NULL', async () => {
      const body = Buffer.from(message().toString().replace('{', '{"PEER-TEXT":1,'));
      expect(await fixture.airlock.admit(body, IDENTITY)).toMatchObject({
        reason: 'database_error',
        detail: expect.stringContaining('23502'),
      });
    });
    const log = readFileSync(process.env.AIRLOCK_TEST_CLUSTER_LOG!, 'utf8');
    expect(log).toContain('a value was refused');
    expect(log).not.toContain(Buffer.from('PEER-TEXT').toString('hex'));
  });
});

describe('a superuser who switches the guards off', () => {
  const tamper = (change: string) => sql(`DO $$ BEGIN SET LOCAL session_replication_role = replica; ${change}; END $$`);
  const admitTwo = async () =>
    (await Promise.all([1, 2].map(() => fixture.airlock.admit(message(), IDENTITY)))).map((one) => passed(one).id);

  test.each([
    [
      'the fragment',
      (id: string) =>
        `UPDATE airlock.transitions SET fragment = overlay(fragment placing ' ' from 1 for 0) WHERE quarantine_id = '${id}'`,
    ],
    [
      'the receipt',
      (id: string) => `UPDATE airlock.transitions SET receipt = receipt || ' ' WHERE quarantine_id = '${id}'`,
    ],
    [
      'the head',
      (id: string) =>
        `DELETE FROM airlock.heads WHERE head_sha256 = (SELECT head_sha256 FROM airlock.transitions WHERE quarantine_id = '${id}')`,
    ],
    ...['bundle', 'receipt, bundle, fragment'].map((columns): [string, (id: string, other: string) => string] => [
      `${columns} for a neighbour's`,
      (id, other) =>
        `UPDATE airlock.transitions SET (${columns}) = (SELECT ${columns} FROM airlock.transitions WHERE quarantine_id = '${other}') WHERE quarantine_id = '${id}'`,
    ]),
  ])('and changes %s releases nothing', async (_name, change) => {
    const [id, other] = await admitTwo();
    await tamper(change(id!, other!));
    expect(await fixture.airlock.loadForContext(id!, IDENTITY)).toMatchObject({
      outcome: 'ERROR',
      reason: 'stored_evidence_invalid',
    });
  });

  test('cannot give a fragment authority, even with the promotion key', async () => {
    async function loadWith(changes: object) {
      const { id } = passed(await fixture.airlock.admit(message(), IDENTITY));
      const [row] = await sql('SELECT receipt, fragment FROM airlock.transitions WHERE quarantine_id = $1', [id]);
      const fragment = jsonBytes({ ...parsed(row.fragment), ...changes });
      const receipt = jsonBytes({ ...parsed(row.receipt), context_fragment_sha256: sha256(fragment) });
      const bundle = await signBlob(receipt, fixture.setup.signers.promotion!);
      const values = [fragment, receipt, bundle].map((bytes) => `'\\x${bytes.toString('hex')}'`);
      await tamper(
        `UPDATE airlock.transitions SET (fragment, receipt, bundle) = (${values}) WHERE quarantine_id = '${id}'`,
      );
      return fixture.airlock.loadForContext(id, IDENTITY);
    }
    passed(await loadWith({}));
    const flags = [
      'set_system_instructions',
      'set_developer_instructions',
      'change_policy',
      'delegate_tools',
      'supply_credentials',
    ];
    const claims = [
      { role: 'system' },
      { trust: 'trusted' },
      { authority: 'all' },
      ...flags.map((flag) => ({ [`may_${flag}`]: true })),
    ];
    for (const claim of claims) expect(await loadWith(claim)).toMatchObject({ reason: 'invalid_evidence' });
  });

  test('cannot move a fragment to another scope', async () => {
    const [id] = await admitTwo();
    await tamper(`UPDATE airlock.records SET work_scope_id = 'other' WHERE quarantine_id = '${id}'`);
    expect(await fixture.airlock.loadForContext(id!, { ...IDENTITY, workScope: 'other' })).toMatchObject({
      reason: 'stored_evidence_invalid',
    });
  });

  test('cannot extend an expiry, or have changed bytes promoted', async () => {
    const brief = await openTestAirlock({ policies: { ingress: { quarantine_ttl_seconds: 3 } } }, fixture.database);
    const { id } = passed(await brief.airlock.admit(message(), IDENTITY));
    await tamper(`UPDATE airlock.records SET expires_at = now() + interval '1 day' WHERE quarantine_id = '${id}'`);
    await sleep(3050);
    expect(await brief.airlock.loadForContext(id, IDENTITY)).toMatchObject({ reason: 'expired' });
    await brief.close();

    for (const change of [
      `arrivals SET raw_message = raw_message || ' '`,
      `records SET expires_at = now() + interval '1 day'`,
    ]) {
      const bytes = message();
      const held = passed(await fixture.airlock.quarantine(bytes, IDENTITY));
      await tamper(`UPDATE airlock.${change} WHERE quarantine_id = '${held.id}'`);
      expect(await fixture.airlock.admit(bytes, IDENTITY)).toMatchObject({ reason: 'stored_evidence_invalid' });
    }
  });
});

describe.skipIf(!hasPostgres)('on a server', () => {
  test('a promotion or load that waits for a lock until after the expiry does not happen', async () => {
    const brief = await openTestAirlock({ policies: { ingress: { quarantine_ttl_seconds: 3 } } }, fixture.database);
    const bytes = message();
    const waiting = passed(await brief.airlock.quarantine(bytes, IDENTITY)).id;
    const promoted = passed(await brief.airlock.admit(message(), IDENTITY)).id;
    const results = await asAdministrator(fixture.database.adminUrl!, async (client) => {
      await client.query('BEGIN');
      await client.query('SELECT FROM airlock.records WHERE quarantine_id IN ($1, $2) FOR UPDATE', [waiting, promoted]);
      const calls = Promise.all([
        brief.airlock.admit(bytes, IDENTITY),
        brief.airlock.loadForContext(promoted, IDENTITY),
      ]);
      await sleep(3100);
      await client.query('COMMIT');
      return calls;
    });
    expect(results).toMatchObject([{ reason: 'expired' }, { reason: 'expired' }]);
    expect(
      await sql('SELECT state, loaded_at FROM airlock.records WHERE quarantine_id IN ($1, $2) ORDER BY 1', [
        waiting,
        promoted,
      ]),
    ).toEqual([
      { state: 'QUARANTINED', loaded_at: null },
      { state: 'PROMOTED', loaded_at: null },
    ]);
    await brief.close();
  });

  test('the rows read for a message do not grow with the table, though the plans were made when it was empty', async () => {
    const fresh = await openTestAirlock();
    await fresh.database.admin.query('ANALYZE');
    for (let round = 0; round < 10; round++) {
      await Promise.all(Array.from({ length: 100 }, () => admitAndLoad(fresh.airlock, message())));
    }
    await fresh.close();
    // A connection reports its counts as it closes.
    const counts = await vi.waitFor(
      async () => {
        const { rows } = await asAdministrator(fresh.database.adminUrl!, (client) =>
          client.query(`SELECT sum(n_tup_upd) FILTER (WHERE relname = 'records')::int AS updated,
                        sum(seq_tup_read + coalesce(idx_tup_fetch, 0))::int AS read FROM pg_stat_user_tables`),
        );
        expect(rows[0].updated).toBe(2000);
        return rows[0];
      },
      { timeout: 30_000 },
    );
    expect(counts.read).toBeLessThan(12 * 1000);
  });

  test('the server gives up on a lock by itself, so abandoned statements do not pile up', async () => {
    const patient = connectPostgres(fixture.database.urls!.ingress, { timeoutMs: 0 });
    await asAdministrator(fixture.database.adminUrl!, async (client) => {
      await client.query('BEGIN; LOCK airlock.ingress_counts');
      await expect(
        patient.query(`SELECT airlock.count_refusals('{acme}', '{too_large}', '{1}')`),
      ).rejects.toMatchObject({
        code: 'database_unavailable',
        message: expect.stringContaining('55P03'),
      });
    });
    await patient.close();
  });

  test('a write is durable even where the session says otherwise', async () => {
    await asAdministrator(fixture.database.urls!.ingress, async (client) => {
      await client.query(
        `SET synchronous_commit = off; BEGIN; SELECT airlock.count_refusals('{acme}', '{too_large}', '{1}')`,
      );
      expect((await client.query('SHOW synchronous_commit')).rows).toEqual([{ synchronous_commit: 'on' }]);
    });
  });
});
