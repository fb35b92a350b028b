import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '../../lib/database/database.js';
import { connectPostgres } from '../../lib/database/postgres.js';
import { initialize } from '../../lib/quarantine/setup/init.js';
import { startCluster } from '../../test/support/cluster.js';
import { Gateway, Supervised } from './processes.js';
import { PEER, TENANTS, Traffic } from './traffic.js';

export interface SoakOptions {
  readonly messages: number;
  /** How many times each kind of fault strikes. */
  readonly rounds: number;
  readonly log: (line: string) => void;
}

const CLI = resolve(import.meta.dirname, '../../dist/cli.js');
const MAX_IN_FLIGHT = 512;
const OUTAGE_MS = 500;
const CUT_CONNECTIONS = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename LIKE 'airlock%'";

/** Runs the built command, and gives the lines of JSON that it printed. */
async function airlock(config: string, ...words: string[]): Promise<Record<string, unknown>[]> {
  const child = spawn(process.execPath, [CLI, ...words, '--config', config, '--json'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  return (await text(child.stdout))
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** After the faults: the ledger, `reconcile`, and an offline replay of all the evidence. */
async function audit(traffic: Traffic, admin: Database, config: string, { messages, log }: SoakOptions): Promise<void> {
  await airlock(config, 'work', '--once', '--idle', '0s');
  await traffic.loadOrphans();
  await traffic.compare(admin);
  const loaded = [...traffic.ledger.values()].filter(({ useId }) => useId !== undefined).length;
  log(`Acknowledged ${traffic.ledger.size}, loaded ${loaded}; retries: ${JSON.stringify(traffic.retries)}`);

  const expectPass = (name: string, reports: Record<string, unknown>[]): void => {
    const sum = (field: string): number => reports.reduce((total, report) => total + Number(report[field]), 0);
    log(
      `${name}: ${reports.map(({ outcome }) => outcome).join(' ')}, ${sum('records')} records, ${sum('loaded')} loaded`,
    );
    if (reports.every(({ outcome }) => outcome === 'PASS') && sum('records') === messages && sum('loaded') === loaded)
      return;
    traffic.violations.push(`${name} gave ${JSON.stringify(reports)}`);
  };
  expectPass('reconcile', await airlock(config, 'reconcile'));
  const replays = [];
  for (const tenant of TENANTS) {
    const file = `${config}.${tenant}.jsonl`;
    await airlock(config, 'evidence', 'export', '--tenant', tenant, '--out', file);
    replays.push(...(await airlock(config, 'evidence', 'verify', file)));
    rmSync(file, { force: true });
  }
  expectPass('evidence verify', replays);

  for (const reason of ['gateway_died', 'database_unavailable']) {
    if (!traffic.retries[reason]) traffic.violations.push(`No call ever met ${reason}, so the faults proved nothing`);
  }
}

/** Gives every violation of the guarantees. All that it starts is taken down when this process exits. */
export async function soak(options: SoakOptions): Promise<string[]> {
  const { messages, rounds, log } = options;
  const cluster = await startCluster({ max_connections: '200' });
  const folder = mkdtempSync(join(tmpdir(), 'airlock-soak-'));
  const children: Supervised[] = [];
  process.once('exit', () => {
    for (const child of children) child.stop();
    cluster.remove();
    rmSync(folder, { recursive: true, force: true });
  });

  const config = await initialize(folder, { adminUrl: cluster.url, peers: [PEER] });
  const admin = connectPostgres(cluster.url, { timeoutMs: 0 });
  const gateways = [new Gateway(config), new Gateway(config)] as const;
  const work = [CLI, 'work', '--config', config, '--idle', '1s', '--interval', '1s'];
  const worker = new Supervised(() => spawn(process.execPath, work, { stdio: 'ignore' }));
  children.push(worker, ...gateways.map((gateway) => gateway.process));

  const faults = Object.entries({
    'SIGKILL to the first gateway': () => gateways[0].process.kill(),
    // Twice at most, because the first try may meet a connection that died with the server.
    'connections cut': () => admin.query(CUT_CONNECTIONS).catch(() => admin.query(CUT_CONNECTIONS)),
    'server stopped in immediate mode': async () => {
      cluster.stop('immediate');
      await sleep(OUTAGE_MS);
      cluster.start();
    },
    'SIGKILL to the second gateway and the worker': () => {
      gateways[1].process.kill();
      worker.kill();
    },
  });
  // Faults strike by the count of messages and not by the clock, so that each meets traffic on any machine.
  const gap = Math.floor(messages / (faults.length * rounds + 1));
  if (gap < 8) throw new Error('Too few messages for that many rounds');
  const started = performance.now();
  const traffic = new Traffic(gateways);
  await traffic.send(messages, Math.min(MAX_IN_FLIGHT, gap >> 1), (number) => {
    const turn = number / gap - 1;
    if (!Number.isInteger(turn) || turn < 0 || turn >= faults.length * rounds) return undefined;
    const [name, strike] = faults[turn % faults.length] as (typeof faults)[number];
    log(`${((performance.now() - started) / 1000).toFixed(1)} s, message ${number}: ${name}`);
    return strike();
  });

  worker.stop();
  await audit(traffic, admin, config, options);
  return traffic.violations;
}
