import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openEmbedded } from '../../lib/database/embedded.js';
import { asAdministrator, migrate, requireCurrentSchema, SCHEMA_VERSION } from '../../lib/database/migrate.js';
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

describe.skipIf(!hasPostgres)('on a server', () => {
  test('of several racing migrators, exactly one does the work', async () => {
    const url = await createEmptyDatabase();
    const runs = await Promise.all(Array.from({ length: 5 }, () => migrate(url)));
    expect(runs.map((run) => run.from).sort()).toEqual([0, 1, 1, 1, 1]);
  });

  test('a newer schema is refused', async () => {
    const database = await createTestDatabase();
    await asAdministrator(database.adminUrl!, (client) => client.query('INSERT INTO airlock.migrations VALUES (99)'));
    await expect(migrate(database.adminUrl!)).rejects.toMatchObject({ code: 'schema_too_new' });
    await expect(requireCurrentSchema(database.as('ingress'))).rejects.toMatchObject({ code: 'schema_too_new' });
    await database.close();
  });
});
