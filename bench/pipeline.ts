// `admit` then `loadForContext` with default settings, beside the yardstick on the same throwaway server.
// With --million it also fills the database with a million messages, which takes about 10 GB of disk.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { asAdministrator } from '../lib/database/migrate.js';
import { initialize } from '../lib/quarantine/setup/init.js';
import { startCluster } from '../test/support/cluster.js';
import { createEmptyDatabase } from '../test/support/database.js';
import { runPlainPipeline } from './plain-pipeline.js';
import { type Input, messageInputs } from './support/inputs.js';
import { bestOf, medianRound, QUICK } from './support/measure.js';
import type { LoadPlan, LoadResult } from './support/pipeline-load.js';
import { formatRatio, printMachine, printTable, printTarget } from './support/report.js';

// Compiled first, so that the memory of the TypeScript loader is not counted as the gateway's.
const LOAD_PROGRAM = 'build/pipeline-load.mjs';
buildSync({ entryPoints: ['bench/support/pipeline-load.ts'], outfile: LOAD_PROGRAM });

const cluster = await startCluster();
const scratch = mkdtempSync(join(tmpdir(), 'airlock-bench-'));
const scaled = (count: number): number => (QUICK ? Math.ceil(count / 100) : count);
const query = async (url: string, sql: string): Promise<Record<string, string>> =>
  (await asAdministrator(url, (client) => client.query(sql))).rows[0];

async function deploy(): Promise<{ url: string; configPath: string }> {
  const url = await createEmptyDatabase(cluster.url);
  const peers = [{ source: 'booker', target: 'desk' }];
  return { url, configPath: await initialize(mkdtempSync(join(scratch, 'd')), { adminUrl: url, peers }) };
}

/** Each run starts after a checkpoint, so that none pays for the writes of the one before. */
async function runOurs(
  configPath: string,
  { bytes }: Input,
  count: number,
  pace: LoadPlan['pace'],
  tenants = 1,
): Promise<LoadResult> {
  await query(cluster.url, 'CHECKPOINT');
  const child = fork(LOAD_PROGRAM, { execArgv: [] });
  const warmUp = Math.min(count, 40_000) >> 1;
  child.send({ configPath, message: String(bytes), count, warmUp, pace, tenants } satisfies LoadPlan);
  const [result] = await Promise.race([once(child, 'message'), once(child, 'exit')]);
  if (typeof result !== 'object') throw new Error('The run failed.');
  return result;
}

async function compare(input: Input, inFlights: readonly number[], counts: [plain: number, ours: number]) {
  const { url, configPath } = await deploy();
  const [plainCount, count] = counts.map(scaled) as [number, number];
  const plainAt = async (inFlight: number): Promise<number> => {
    await runPlainPipeline(url, input.bytes, plainCount >> 1, inFlight);
    await query(url, 'CHECKPOINT');
    return runPlainPipeline(url, input.bytes, plainCount, inFlight);
  };
  let peakMegabytes = 0;
  const oursAt = async (inFlight: number): Promise<number> => {
    const result = await runOurs(configPath, input, count, { inFlight });
    peakMegabytes = Math.max(peakMegabytes, result.peakMegabytes);
    return result.perSecond;
  };
  const plainInFlight = await bestOf(inFlights, plainAt);
  // Batches need more in flight than the yardstick does, so the lower numbers are tried only for it.
  const inFlight = await bestOf(inFlights.slice(-3), oursAt);
  const { plain, ours, ratio } = await medianRound(async () => {
    const [plain, ours] = [await plainAt(plainInFlight), await oursAt(inFlight)];
    return { plain, ours, ratio: ours / plain };
  });
  const halfLoad =
    inFlights.length > 1 ? await runOurs(configPath, input, count >> 1, { perSecond: ours / 2 }) : undefined;
  const { stored } = await query(
    url,
    `SELECT sum(pg_total_relation_size(oid)) / (SELECT count(*) FROM airlock.records) AS stored
     FROM pg_class WHERE relnamespace = 'airlock'::regnamespace AND relkind = 'r'`,
  );
  const row = [
    input.name,
    `${plain.toFixed(0)}/s at ${plainInFlight}`,
    `${ours.toFixed(0)}/s at ${inFlight}`,
    formatRatio(ratio),
    halfLoad ? `${halfLoad.p50Ms.toFixed(1)} / ${halfLoad.p99Ms.toFixed(1)} ms` : '',
    `${(Number(stored) / 1000).toFixed(1)} kB`,
    `${peakMegabytes.toFixed(0)} MB`,
  ];
  return { row, ratio, inFlight };
}

async function scale(input: Input, inFlight: number): Promise<void> {
  const { configPath } = await deploy();
  const run = (count: number, tenants = 1): Promise<LoadResult> =>
    runOurs(configPath, input, scaled(count), { inFlight }, tenants);
  const runs: [string, LoadResult][] = [
    ['One tenant, an empty database', await run(60_000)],
    ['1,000 tenants', await run(30_000, 1000)],
  ];
  if (process.argv.includes('--million')) {
    runs.push(['Filling with a million', await run(1_000_000)], ['With a million stored', await run(60_000)]);
  }
  const first = runs[0]?.[1].perSecond ?? Number.NaN;
  printTable(
    `${input.name}, ${inFlight} in flight`,
    ['Case', 'Messages', 'Against the first', 'Peak memory'],
    runs.map(([name, { perSecond, peakMegabytes }]) => [
      name,
      `${perSecond.toFixed(0)}/s`,
      formatRatio(perSecond / first),
      `${peakMegabytes.toFixed(0)} MB`,
    ]),
  );
}

try {
  printMachine();
  const [small, mixed] = messageInputs() as [Input, Input];
  const results = [
    await compare(small, [16, 64, 256, 512, 1024], [3000, 40_000]),
    await compare(mixed, [16, 64, 256, 1024], [1200, 6000]),
    await compare(small, [1], [3000, 3000]),
  ] as const;
  printTable(
    'admit then loadForContext, each at its best number in flight',
    ['Input', 'Yardstick', 'a2a-airlock', 'Ratio', 'p50 / p99 at half load', 'Stored per message', 'Peak memory'],
    results.map(({ row }) => row),
  );
  printTarget(small.name, results[0].ratio, 8);
  printTarget(mixed.name, results[1].ratio, 3);
  printTarget(`${small.name}, one in flight`, results[2].ratio, 1);
  await scale(small, results[0].inFlight);
} finally {
  cluster.remove();
  rmSync(scratch, { recursive: true });
}
