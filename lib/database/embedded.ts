import type { Database, Role, SqlValue } from './database.js';
import { toDatabaseFault } from './fault.js';
import { migrationSql } from './migrate.js';

export interface EmbeddedDatabase {
  /** Without a role, statements run as the schema's owner. */
  as(role?: Role): Database;
  close(): Promise<void>;
}

const BYTEA_OID = 17;

/** PostgreSQL inside this process, with the same schema and roles. In memory only, because it never syncs to disk. */
export async function openEmbedded(): Promise<EmbeddedDatabase> {
  const { PGlite } = await import('@electric-sql/pglite');
  const engine = await PGlite.create({
    parsers: { [BYTEA_OID]: (text: string) => Buffer.from(text.slice(2), 'hex') },
    serializers: { [BYTEA_OID]: (bytes: Buffer) => `\\x${bytes.toString('hex')}` },
  });
  await engine.exec(migrationSql());
  await engine.refreshArrayTypes();
  // An idle server sets a timer of 10 s to flush its statistics, which would keep the process alive.
  const clearTimer = (): void => engine.Module._clear_setitimer();
  clearTimer();

  return {
    as: (role) => ({
      async query<Row>(sql: string, values: readonly SqlValue[] = []): Promise<Row[]> {
        try {
          return await engine.transaction(async (transaction) => {
            if (role !== undefined) await transaction.exec(`SET LOCAL ROLE airlock_${role}`);
            return (await transaction.query<Row>(sql, [...values])).rows;
          });
        } catch (error) {
          throw toDatabaseFault(error);
        } finally {
          if (engine.ready) clearTimer();
        }
      },
      // Every role shares the one connection.
      close: () => Promise.resolve(),
    }),
    close: () => engine.close(),
  };
}
