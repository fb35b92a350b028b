import { spawn } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { connectPostgres } from '../../lib/database/postgres.js';
import { Gateway } from '../../scripts/soak/processes.js';
import { Traffic } from '../../scripts/soak/traffic.js';
import { scratchFolder } from '../support/cli.js';
import { freePort, serverUser } from '../support/cluster.js';
import { hasPostgres } from '../support/database.js';
import { canRun } from '../support/programs.js';
import { deploy, type Site } from './support.js';

// Debian installs it where only root's PATH looks.
const PATH = `${process.env.PATH}:/usr/sbin`;
const hasPgBouncer = hasPostgres && canRun('env', `PATH=${PATH}`, 'pgbouncer', '--version');

/** Points every login at a pooler with two server connections for each, which wipes a session after each transaction. */
async function putBehindPooler(site: Site): Promise<void> {
  const folder = scratchFolder();
  const port = await freePort();
  const users: string[] = [];
  for (const file of ['airlock.json', 'operator.json']) {
    site.edit(file, ({ databases }) => {
      for (const role of Object.keys(databases)) {
        const url = Object.assign(new URL(databases[role]), { port });
        databases[role] = url.href;
        users.push(`"${url.username}" "${url.password}"\n`);
      }
    });
  }
  const settings = `[databases]
* = host=127.0.0.1 port=${new URL(site.adminUrl).port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
default_pool_size = 2
max_client_conn = 200
server_reset_query_always = 1
`;
  chmodSync(folder, 0o755);
  writeFileSync(join(folder, 'users.txt'), users.join(''));
  writeFileSync(join(folder, 'pgbouncer.ini'), settings);
  for (const file of ['users.txt', 'pgbouncer.ini']) chmodSync(join(folder, file), 0o644);
  const pooler = spawn('pgbouncer', ['pgbouncer.ini'], {
    ...serverUser(),
    cwd: folder,
    env: { PATH },
    stdio: 'ignore',
  });
  onTestFinished(() => void pooler.kill('SIGKILL'));

  const probe = connectPostgres(JSON.parse(readFileSync(site.config, 'utf8')).databases.ingress);
  await expect.poll(() => probe.query('SELECT 1'), { timeout: 30_000 }).toHaveLength(1);
  await probe.close();
}

test.skipIf(!hasPgBouncer)(
  'two gateways and the operator share a database through PgBouncer in transaction mode',
  async () => {
    const site = await deploy();
    await putBehindPooler(site);
    const gateways = [new Gateway(site.config), new Gateway(site.config)];
    const admin = connectPostgres(site.adminUrl);
    onTestFinished(() => {
      for (const gateway of gateways) gateway.process.stop();
      return admin.close();
    });

    const traffic = new Traffic(gateways);
    await traffic.send(600, 64);
    expect(await site.json('work', '--once', '--idle', '0s')).toMatchObject({ status: 0, promoted: 6 });
    await traffic.loadOrphans();
    await traffic.compare(admin);
    expect(traffic.violations).toEqual([]);
    expect(traffic.retries).toEqual({});
    expect(await site.json('reconcile', '--tenant', 'north')).toMatchObject({ outcome: 'PASS', records: 200 });
    expect(await site.json('doctor')).toMatchObject({ outcome: 'PASS' });
  },
);
