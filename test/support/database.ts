import { randomBytes } from 'node:crypto';
import type { Database, Role } from '../../lib/database/database.js';
import { openEmbedded } from '../../lib/database/embedded.js';
import { createLogins } from '../../lib/database/logins.js';
import { asAdministrator, migrate } from '../../lib/database/migrate.js';
import { connectPostgres } from '../../lib/database/postgres.js';
import { hasPostgres } from './cluster.js';

export { hasPostgres };

/** The superuser's URL for a new database with nothing in it. */
export async function createEmptyDatabase(clusterUrl = process.env.AIRLOCK_TEST_CLUSTER!): Promise<string> {
  const name = `test_${randomBytes(6).toString('hex')}`;
  await asAdministrator(clusterUrl, (client) => client.query(`CREATE DATABASE ${name}`));
  return new URL(`/${name}`, clusterUrl).href;
}

export interface TestDatabase {
  /** Both are missing on the embedded database. */
  readonly adminUrl?: string;
  readonly urls?: Record<Role, string>;
  readonly admin: Database;
  as(role: Role): Database;
  close(): Promise<void>;
}

/** A migrated database: on the throwaway cluster, or embedded where PostgreSQL is not installed. */
export async function createTestDatabase(): Promise<TestDatabase> {
  if (!hasPostgres) {
    const embedded = await openEmbedded();
    return { admin: embedded.as(), as: embedded.as, close: embedded.close };
  }
  const adminUrl = await createEmptyDatabase();
  await migrate(adminUrl);
  const urls = await createLogins(adminUrl);
  const pools = new Map<string, Database>();
  const connect = (url: string): Database => {
    if (!pools.has(url)) pools.set(url, connectPostgres(url));
    return pools.get(url)!;
  };
  return {
    adminUrl,
    urls,
    admin: connect(adminUrl),
    as: (role) => connect(urls[role]),
    close: async () => void (await Promise.all([...pools.values()].map((pool) => pool.close()))),
  };
}
