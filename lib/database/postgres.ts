import type pg from 'pg';
import { requireLazily } from '../json/package-root.js';
import { bindMessage } from './bind.js';
import type { Database, SqlValue } from './database.js';
import { toDatabaseFault } from './fault.js';

export interface PostgresOptions {
  /** The longest wait for a connection, and for a statement. 0 waits for ever. */
  readonly timeoutMs?: number;
  readonly maxConnections?: number;
}

const DEFAULT_TIMEOUT_MS = 10_000;

/** The driver's query, but for its Bind message. It is unnamed, so that a transaction pooler can carry it. */
function statement({ Query }: typeof pg, text: string, values: readonly SqlValue[]): pg.QueryConfig {
  const bind = bindMessage(values);
  const prepare = (connection: pg.Connection): void => {
    connection.parse({ name: '', text, types: [] }, true);
    connection.stream.write(bind);
    connection.describe({ type: 'P' }, true);
    connection.execute({}, true);
    connection.sync();
  };
  return Object.assign(new Query(text), { text, requiresPreparation: () => true, prepare });
}

/** Connects on first use, and again by itself after a connection is lost. */
export function connectPostgres(url: string, options: PostgresOptions = {}): Database {
  const driver: typeof pg = requireLazily('pg');
  const { timeoutMs = DEFAULT_TIMEOUT_MS, maxConnections = 8 } = options;
  const pool = new driver.Pool({
    connectionString: url,
    application_name: 'a2a-airlock',
    max: maxConnections,
    connectionTimeoutMillis: timeoutMs,
    query_timeout: timeoutMs,
    keepAlive: true,
    allowExitOnIdle: true,
  });
  // An idle connection that dies is dropped by the pool; the next statement reports whatever is still wrong.
  pool.on('error', () => {});

  return {
    async query<Row>(sql: string, values: readonly SqlValue[] = []): Promise<Row[]> {
      try {
        return (await pool.query(statement(driver, sql, values))).rows;
      } catch (error) {
        throw toDatabaseFault(error);
      }
    },
    close: () => pool.end(),
  };
}
