import { setImmediate as nextTurn } from 'node:timers/promises';
import type pg from 'pg';
import { requireLazily } from '../json/package-root.js';
import type { Database, SqlValue } from './database.js';
import { toDatabaseFault } from './fault.js';

export interface PostgresOptions {
  /** The longest wait for a connection, and for a statement. 0 waits for ever. */
  readonly timeoutMs?: number;
  readonly maxConnections?: number;
}

export const DEFAULT_TIMEOUT_MS = 10_000;

const BYTEA_OID = 17;
const LARGE_PARAMETER_BYTES = 1024 * 1024;

/** The driver would write a bytea[] as hex inside an array literal. It sends a Buffer as it is, in binary form. */
function binaryByteaArray(elements: readonly (Buffer | null)[]): Buffer {
  const header = [1, Number(elements.includes(null)), BYTEA_OID, elements.length, 1];
  let size = 4 * (header.length + elements.length);
  for (const element of elements) size += element?.length ?? 0;

  const array = Buffer.allocUnsafe(size);
  let offset = 0;
  for (const word of header) offset = array.writeInt32BE(word, offset);
  for (const element of elements) {
    offset = array.writeInt32BE(element?.length ?? -1, offset);
    if (element === null) continue;
    array.set(element, offset);
    offset += element.length;
  }
  return array;
}

function toParameter(value: SqlValue): SqlValue {
  const holdsBytes = Array.isArray(value) && value.find((element) => element !== null) instanceof Uint8Array;
  return holdsBytes ? binaryByteaArray(value) : value;
}

/** Connects on first use, and again by itself after a connection is lost. */
export function connectPostgres(url: string, options: PostgresOptions = {}): Database {
  const { Pool } = requireLazily('pg') as typeof pg;
  const { timeoutMs = DEFAULT_TIMEOUT_MS, maxConnections = 8 } = options;
  const pool = new Pool({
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
        const parameters = values.map(toParameter);
        // The driver copies them twice more, which need not block the event loop in the same turn.
        if (parameters.some((value) => Buffer.isBuffer(value) && value.length > LARGE_PARAMETER_BYTES))
          await nextTurn();
        return (await pool.query(sql, parameters)).rows;
      } catch (error) {
        throw toDatabaseFault(error);
      }
    },
    close: () => pool.end(),
  };
}
