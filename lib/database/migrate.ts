import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type pg from 'pg';
import { AirlockError } from '../json/error.js';
import { PACKAGE_ROOT, requireLazily } from '../json/package-root.js';
import type { Database } from './database.js';

/** The number of the newest folder in sql/. */
export const SCHEMA_VERSION = 1;

/** Racing migrators queue on the lock, and each then sees what the one before it did. */
const PREAMBLE = `BEGIN;
SELECT pg_advisory_xact_lock(hashtextextended('a2a-airlock migration', 0));
SET LOCAL client_min_messages = warning;
CREATE SCHEMA IF NOT EXISTS airlock;
CREATE TABLE IF NOT EXISTS airlock.migrations (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now());
`;
const READ_VERSION = 'SELECT coalesce(max(version), 0) AS version FROM airlock.migrations';

function stepsAfter(applied: number): string {
  let sql = '';
  for (let version = applied + 1; version <= SCHEMA_VERSION; version++) {
    const folder = join(PACKAGE_ROOT, 'sql', String(version).padStart(3, '0'));
    sql += `INSERT INTO airlock.migrations (version) VALUES (${version});\n`;
    for (const name of readdirSync(folder).sort()) sql += `\n${readFileSync(join(folder, name), 'utf8')}`;
  }
  return `${sql}COMMIT;\n`;
}

/** One transaction that takes a database from version `applied` to the newest. */
export function migrationSql(applied = 0): string {
  refuseNewer(applied);
  return PREAMBLE + stepsAfter(applied);
}

function refuseNewer(version: number): void {
  if (version <= SCHEMA_VERSION) return;
  const message = `the database has schema version ${version}, and this release knows up to ${SCHEMA_VERSION}; upgrade a2a-airlock`;
  throw new AirlockError('schema_too_new', message);
}

/** The URL is never quoted, as it holds a password. */
function clientFor(url: string): pg.Client {
  // A URL for a Unix socket may have a user and no host.
  if (!/^postgres(?:ql)?:\/\//.test(url) || !URL.canParse(url.replace('@/', '@localhost/'))) {
    const form = 'postgres://USER:PASSWORD@HOST:PORT/DATABASE, with special characters percent-encoded';
    throw new AirlockError('invalid_argument', `the database URL must be ${form}`);
  }
  const { Client } = requireLazily('pg') as typeof pg;
  // A lost connection fails the next statement, so its event needs no handling.
  return new Client({ connectionString: url, connectionTimeoutMillis: 10_000 }).on('error', () => {});
}

/** Runs `work` on one connection of the schema's owner. The server's errors come whole, as no peer text is in play. */
export async function asAdministrator<Result>(
  adminUrl: string,
  work: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  const client = clientFor(adminUrl);
  try {
    await client.connect();
    return await work(client);
  } catch (error) {
    if (error instanceof AirlockError) throw error;
    const { message, code } = error as { message: string; code?: string };
    throw new AirlockError('database_error', `the database could not be set up: ${message || code}`);
  } finally {
    await client.end();
  }
}

/** Brings a database up to date. Safe to run from several processes at once. */
export function migrate(adminUrl: string): Promise<{ from: number; to: number }> {
  return asAdministrator(adminUrl, async (client) => {
    await client.query(PREAMBLE);
    const from: number = (await client.query(READ_VERSION)).rows[0].version;
    refuseNewer(from);
    await client.query(stepsAfter(from));
    return { from, to: SCHEMA_VERSION };
  });
}

export async function requireCurrentSchema(database: Database): Promise<void> {
  const [{ version } = { version: 0 }] = await database.query<{ version: number }>(READ_VERSION);
  refuseNewer(version);
  if (version < SCHEMA_VERSION) {
    throw new AirlockError('schema_too_old', `the database has schema version ${version}; run \`airlock migrate\``);
  }
}
