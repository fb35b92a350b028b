import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createLogins } from '../../lib/database/logins.js';
import { asAdministrator, migrate } from '../../lib/database/migrate.js';
import { hasPostgres, startCluster } from '../support/cluster.js';

test.skipIf(!hasPostgres)("a login's password works, and is not in the server's log", async () => {
  const cluster = await startCluster({ log_statement: 'all' });
  onTestFinished(cluster.remove);
  await migrate(cluster.url);
  const { ingress } = await createLogins(cluster.url);
  const { username, password } = new URL(ingress);
  const log = readFileSync(cluster.logFile, 'utf8');
  expect(log.includes(`CREATE ROLE ${username}`)).toBe(true);
  expect(log.includes(password)).toBe(false);

  cluster.stop('fast');
  writeFileSync(join(dirname(cluster.logFile), 'data', 'pg_hba.conf'), 'host all all 127.0.0.1/32 scram-sha-256\n');
  cluster.start();
  const logIn = (url: string) => asAdministrator(url, (client) => client.query('SELECT'));
  await logIn(ingress);
  await expect(logIn(ingress.replace(password, 'wrong'))).rejects.toThrow('password authentication failed');
});
