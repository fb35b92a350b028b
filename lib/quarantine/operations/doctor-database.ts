// Holds a live database to the migration's own text, so that no second list of grants and guards can drift from it.
import { type Database, ROLES, type Role } from '../../database/database.js';
import { migrationSql, requireCurrentSchema } from '../../database/migrate.js';
import { CLOCK_SKEW_MS } from '../../evidence/time.js';

export interface Verdict {
  readonly status: 'ok' | 'warn' | 'fail';
  readonly detail: string;
}

function verdict(problems: readonly (string | false)[], fine: string): Verdict {
  const found = problems.filter((problem) => problem !== false);
  return found.length > 0 ? { status: 'fail', detail: found.join('; ') } : { status: 'ok', detail: fine };
}

const READ_SERVER = `SELECT current_setting('server_version') AS version, current_setting('server_version_num')::integer AS number,
  current_setting('fsync')::boolean AS syncs, current_setting('full_page_writes')::boolean AS writes_pages,
  current_setting('server_encoding') AS encoding, current_setting('default_transaction_isolation') AS isolation,
  current_setting('transaction_read_only')::boolean AS is_read_only, clock_timestamp() AS now`;

interface Server {
  readonly version: string;
  readonly number: number;
  readonly syncs: boolean;
  readonly writes_pages: boolean;
  readonly encoding: string;
  readonly isolation: string;
  readonly is_read_only: boolean;
  readonly now: Date;
}

export async function checkServer(database: Database): Promise<Verdict> {
  const [server] = (await database.query(READ_SERVER)) as [Server];
  const skewMs = Math.abs(server.now.getTime() - Date.now());
  return verdict(
    [
      server.number < 150_000 && 'PostgreSQL 15 or later is needed',
      !server.syncs && 'fsync is off, so a crash can lose acknowledged messages',
      !server.writes_pages && 'full_page_writes is off, so a crash can damage the tables',
      server.encoding !== 'UTF8' && `the encoding is ${server.encoding}, not UTF8`,
      server.isolation !== 'read committed' &&
        `default_transaction_isolation is ${server.isolation}, not read committed`,
      server.is_read_only && 'the server is read-only',
      skewMs > CLOCK_SKEW_MS && `its clock is ${Math.round(skewMs / 1000)} s from this machine's`,
    ],
    `PostgreSQL ${server.version}; commits are durable, and the clocks agree`,
  );
}

const TABLES = "pg_class c WHERE c.relnamespace = 'airlock'::regnamespace AND c.relkind IN ('r', 'p')";

const READ_GUARDS = `SELECT c.relname::text AS name, c.relpersistence = 'p' AS is_logged,
  c.relrowsecurity OR NOT EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = 'tenant_id') AS is_confined,
  ARRAY(SELECT tgname::text FROM pg_trigger WHERE tgrelid = c.oid AND tgenabled IN ('O', 'A') AND NOT tgisinternal) AS triggers
  FROM ${TABLES} ORDER BY 1`;

export async function checkGuards(database: Database): Promise<Verdict> {
  const tables = await database.query<{ name: string; is_logged: boolean; is_confined: boolean; triggers: string[] }>(
    READ_GUARDS,
  );
  const declared = migrationSql().matchAll(/CREATE TRIGGER (\w+)[^;]*?\sON airlock\.(\w+)/g);
  const expected = Array.from(declared, ([, trigger, table]) => `${trigger} on ${table}`);
  const found = tables.flatMap(({ name, triggers }) => triggers.map((trigger) => `${trigger} on ${name}`));
  const result = verdict(
    [
      ...expected.map((trigger) => !found.includes(trigger) && `the trigger ${trigger} is missing or disabled`),
      ...tables.map(({ name, is_confined }) => !is_confined && `row-level security is off on ${name}`),
      ...tables.map(({ name, is_logged }) => !is_logged && `${name} is unlogged, so a crash empties it`),
    ],
    `${expected.length} triggers and row-level security are on`,
  );
  const foreign = found.filter((trigger) => !expected.includes(trigger));
  return result.status === 'ok' && foreign.length > 0
    ? { status: 'warn', detail: `unknown triggers: ${foreign.join(', ')}` }
    : result;
}

const READ_LOGIN = `SELECT session_user::text AS name, airlock.reachable_tenants() AS tenants,
  (SELECT rolsuper OR rolbypassrls OR rolcreaterole FROM pg_roles WHERE rolname = session_user)
    OR pg_has_role((SELECT nspowner FROM pg_namespace WHERE nspname = 'airlock'), 'MEMBER') AS is_privileged,
  ARRAY(SELECT role FROM unnest($1::text[]) role WHERE pg_has_role('airlock_' || role, 'MEMBER')) AS roles,
  ARRAY(SELECT proname::text FROM pg_proc WHERE pronamespace = 'airlock'::regnamespace
        AND has_function_privilege(oid, 'EXECUTE')) AS steps,
  ARRAY(SELECT c.relname::text FROM ${TABLES} AND (has_any_column_privilege(c.oid, 'INSERT, UPDATE')
        OR has_table_privilege(c.oid, 'DELETE, TRUNCATE, TRIGGER'))) AS writes,
  ARRAY(SELECT attname::text FROM pg_attribute a WHERE attname = ANY ($2::name[]) AND attrelid IN (SELECT c.oid FROM ${TABLES})
        AND has_column_privilege(attrelid, attnum, 'SELECT')) AS reads`;

const PEER_TEXT_COLUMNS = ['raw_message', 'artifact_text', 'projection_frame', 'fragment'];

interface Login extends Record<'roles' | 'steps' | 'writes' | 'reads', string[]> {
  readonly name: string;
  readonly tenants: string[] | null;
  readonly is_privileged: boolean;
}

/** Whether the login can do its role's steps, and nothing else. */
export async function checkLogin(database: Database, role: Role): Promise<Verdict> {
  await requireCurrentSchema(database);
  const [login] = (await database.query(READ_LOGIN, [ROLES, PEER_TEXT_COLUMNS])) as [Login];
  const { name, tenants, roles, steps, writes, reads } = login;
  if (login.is_privileged) return { status: 'fail', detail: `${name} owns the schema or can pass its rules` };

  const published = Array.from(migrationSql().matchAll(/airlock\.publish\('airlock\.(\w+)'([^)]*)\)/g));
  const grants = published.map(([, step = '', grantees = '']) => {
    const should = grantees.includes(`'${role}'`);
    return should !== steps.includes(step) && `${should ? 'cannot' : 'can'} call ${step}`;
  });
  const others = roles.filter((other) => other !== role);
  return verdict(
    [
      tenants?.length === 0 && `${name} is not in airlock.logins, so it reaches no tenant`,
      ...(others.length > 0 ? [`is also in the role ${others.join(', ')}`] : grants),
      writes.length > 0 && `can write to ${writes.join(', ')}`,
      role !== 'auditor' && reads.length > 0 && `can read ${reads.join(', ')}`,
    ],
    `${name}, for ${tenants?.join(', ') ?? 'every tenant'}`,
  );
}
