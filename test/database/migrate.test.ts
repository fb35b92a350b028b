import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openEmbedded } from '../../lib/database/embedded.js';
import { asAdministrator, migrate, requireCurrentSchema, SCHEMA_VERSION } from '../../lib/database/migrate.js';
import { connectPostgres } from '../../lib/database/postgres.js';
import { airlock } from '../support/cli.js';
import { createEmptyDatabase, createTestDatabase, hasPostgres } from '../support/database.js';

test('the schema version is the number of migrations shipped', () => {
  expect(readdirSync('sql')).toHaveLength(SCHEMA_VERSION);
});

test('the embedded database has the same schema and roles', async () => {
  const embedded = await openEmbedded();
  await requireCurrentSchema(embedded.as('assembler'));
  await expect(embedded.as('assembler').query('TABLE airlock.arrivals')).rejects.toMatchObject({
    code: 'database_denied',
  });
  const bytes = [Buffer.from([0, 255, 92, 34]), null, Buffer.alloc(0)];
  expect(await embedded.as().query('SELECT unnest($1::bytea[]) AS b', [bytes])).toEqual(bytes.map((b) => ({ b })));
  await embedded.close();
});

test('arrays of bytes arrive whole, and an error quotes no value', async () => {
  const database = await createTestDatabase();
  const bytes = [null, Buffer.from([0, 255, 92, 34]), Buffer.alloc(0)];
  expect(await database.admin.query('SELECT unnest($1::bytea[]) AS b', [bytes])).toEqual(bytes.map((b) => ({ b })));
  const error = await database.admin.query('SELECT $1::integer', ['PEER-TEXT']).catch((caught) => caught);
  expect(error).toMatchObject({ code: 'database_error', message: 'the statement failed (SQLSTATE 22P02)' });
  await database.close();
});

test.each(['postgress://admin:SECRET@localhost/db', 'postgres://admin:SECRET#1@localhost/db'])(
  'the malformed URL %s is refused without its password',
  async (url) => {
    const { status, stderr } = await airlock(['migrate'], { env: { AIRLOCK_ADMIN_URL: url } });
    expect(status).toBe(2);
    expect(stderr).toMatch(/postgres:\/\/USER:PASSWORD@HOST/);
    expect(stderr).not.toContain('SECRET');
  },
);

test('no SQL is printed for a newer schema', async () => {
  expect(await airlock(['migrate', '--print', '--from', '99'])).toMatchObject({ status: 2, stdout: '' });
});

describe.skipIf(!hasPostgres)('on a server', () => {
  test('of several racing migrators, exactly one does the work', async () => {
    const url = await createEmptyDatabase();
    const runs = await Promise.all(Array.from({ length: 5 }, () => migrate(url)));
    expect(runs.map((run) => run.from).sort()).toEqual([0, 1, 1, 1, 1]);
  });

  test('a database without the schema says what to run', async () => {
    const database = connectPostgres(await createEmptyDatabase());
    await expect(requireCurrentSchema(database)).rejects.toThrow('airlock migrate');
    await database.close();
  });

  test("an administrator's lost connection is an error, not a crash", async () => {
    const cut = asAdministrator(await createEmptyDatabase(), async (client) => {
      const ended = new Promise((resolve) => client.once('end', resolve));
      await client.query('SELECT pg_terminate_backend(pg_backend_pid())').catch(() => {});
      await ended;
      await client.query('SELECT');
    });
    await expect(cut).rejects.toMatchObject({ code: 'database_error' });
  });

  test('a newer schema is refused', async () => {
    const database = await createTestDatabase();
    await asAdministrator(database.adminUrl!, (client) => client.query('INSERT INTO airlock.migrations VALUES (99)'));
    await expect(migrate(database.adminUrl!)).rejects.toMatchObject({ code: 'schema_too_new' });
    await expect(requireCurrentSchema(database.as('ingress'))).rejects.toMatchObject({ code: 'schema_too_new' });
    await database.close();
  });
});
