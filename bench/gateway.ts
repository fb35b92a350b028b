// Each adapter under autocannon on loopback, beside the same server unguarded and the yardstick, which does no HTTP.
import { type ChildProcess, fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import autocannon from 'autocannon';
import { asAdministrator } from '../lib/database/migrate.js';
import { initialize } from '../lib/quarantine/setup/init.js';
import { startCluster } from '../test/support/cluster.js';
import { createEmptyDatabase } from '../test/support/database.js';
import { runPlainPipeline } from './plain-pipeline.js';
import type { ServerName } from './support/gateway-server.js';
import { type Input, messageInputs } from './support/inputs.js';
import { bestOf, median, medianRound, QUICK } from './support/measure.js';
import { formatRatio, printMachine, printTable, printTarget } from './support/report.js';

const NAMES: readonly ServerName[] = ['node:http', 'Fastify', 'Express', 'Express and the SDK'];
const CONNECTIONS = QUICK ? [16] : [64, 256];
const SECONDS = 5;
const LARGE_BYTES = 4 << 20;
const STALL_TARGET_MS = 10;
const HEADERS = { 'content-type': 'application/json', 'a2a-version': '1.0' };

const cluster = await startCluster();
const scratch = mkdtempSync(join(tmpdir(), 'airlock-bench-'));
const checkpoint = (): Promise<unknown> => asAdministrator(cluster.url, (client) => client.query('CHECKPOINT'));
// A JSON-RPC refusal also has the status 200, so the body is what shows success.
const isAnswer = (body: unknown): boolean => String(body).includes('Noted.');

/** Makes requests that differ only in the message's id, so that none is a retry. */
function requestsOf(message: object): () => string {
  const params = {
    message: { ...message, messageId: '@id@', role: 'ROLE_USER', taskId: undefined, contextId: undefined },
  };
  const [before, after] = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'SendMessage', params }).split('@id@');
  return () => `${before}${randomUUID()}${after}`;
}

async function heard(child: ChildProcess): Promise<number> {
  const [value] = await Promise.race([once(child, 'message'), once(child, 'exit').then(() => [])]);
  if (value === undefined) throw new Error('The server ended early.');
  return value;
}

async function withServer<Result>(
  words: [ServerName, string?],
  use: (url: string, child: ChildProcess) => Promise<Result>,
): Promise<Result> {
  const child = fork(new URL('./support/gateway-server.ts', import.meta.url), words as string[]).setMaxListeners(0);
  const exited = once(child, 'exit');
  try {
    return await use(`http://127.0.0.1:${await heard(child)}/`, child);
  } finally {
    if (child.connected) child.disconnect();
    await exited;
  }
}

async function load(url: string, nextBody: () => string, connections: number, seconds: number) {
  const result = await autocannon({
    url,
    connections,
    ...(QUICK ? { amount: 100, sampleInt: 50 } : { duration: seconds }),
    requests: [{ method: 'POST', headers: HEADERS, setupRequest: (request) => ({ ...request, body: nextBody() }) }],
    verifyBody: isAnswer,
  });
  const failures = result.errors + result.non2xx + result.mismatches;
  if (failures > 0) throw new Error(`${failures} requests were not answered.`);
  return { perSecond: result.requests.total / result.duration, connections, latency: result.latency };
}

/** Warms the server up, and gives a way to load it at its best number of connections. */
async function bestLoad(url: string, nextBody: () => string) {
  await load(url, nextBody, Math.max(...CONNECTIONS), 3);
  const loadAt = (connections: number) => checkpoint().then(() => load(url, nextBody, connections, SECONDS));
  const best = await bestOf(CONNECTIONS, async (connections) => (await loadAt(connections)).perSecond);
  return () => loadAt(best);
}

async function bestYardstick(url: string, { bytes }: Input): Promise<() => Promise<number>> {
  const count = QUICK ? 40 : 4000;
  await runPlainPipeline(url, bytes, count >> 2, 64);
  const rateAt = (inFlight: number) => checkpoint().then(() => runPlainPipeline(url, bytes, count, inFlight));
  const best = await bestOf([16, 64, 256], rateAt);
  return () => rateAt(best);
}

async function throughput(adminUrl: string, configPath: string, input: Input): Promise<void> {
  const yardstick = await bestYardstick(adminUrl, input);
  const nextBody = requestsOf(JSON.parse(String(input.bytes)));
  const rows = [];
  const ratios = new Map<ServerName, number>();
  for (const name of NAMES) {
    const bare = await withServer([name], async (url) => (await bestLoad(url, nextBody))());
    const { plain, guarded, ratio } = await withServer([name, configPath], async (url) => {
      const loadGuarded = await bestLoad(url, nextBody);
      return medianRound(async () => {
        const [plain, guarded] = [await yardstick(), await loadGuarded()];
        return { plain, guarded, ratio: guarded.perSecond / plain };
      });
    });
    ratios.set(name, ratio);
    const cells = [bare, guarded].flatMap(({ perSecond, connections, latency }) => [
      `${perSecond.toFixed(0)}/s at ${connections}`,
      `${latency.p50} / ${latency.p99} ms`,
    ]);
    rows.push([name, ...cells, `${plain.toFixed(0)}/s`, formatRatio(ratio)]);
  }
  printTable(
    `${input.name}, each at its best number of connections`,
    ['Server', 'Unguarded', 'p50 / p99', 'Guarded', 'p50 / p99', 'Yardstick', 'Ratio'],
    rows,
  );
  for (const name of NAMES.slice(0, 2)) printTarget(`Guarded ${name}`, ratios.get(name) ?? 0, 3);
}

/** The input's parts, repeated for as long as they fit under the size limit. */
function largeMessage({ bytes }: Input): object {
  const { parts } = JSON.parse(String(bytes));
  const copies = Math.floor((LARGE_BYTES - 1024) / Buffer.byteLength(JSON.stringify(parts)));
  return { parts: Array.from({ length: copies }, () => parts).flat() };
}

async function stallMs(url: string, child: ChildProcess, body: string): Promise<number> {
  child.send('watch');
  await heard(child);
  const response = await fetch(url, { method: 'POST', headers: HEADERS, body });
  if (!isAnswer(await response.text())) throw new Error('A large message was not answered.');
  child.send('report');
  return heard(child);
}

async function stalls(configPath: string, inputs: readonly Input[]): Promise<void> {
  const rows = [];
  let worst = 0;
  for (const input of inputs) {
    const nextBody = requestsOf(largeMessage(input));
    const measure = async (url: string, child: ChildProcess): Promise<number[]> => {
      const all = [];
      for (let round = 0; round < (QUICK ? 2 : 8); round++) all.push(await stallMs(url, child, nextBody()));
      return all;
    };
    const [, ...bare] = await withServer(['node:http'], measure);
    const [first = 0, ...later] = await withServer(['node:http', configPath], measure);
    worst = Math.max(worst, ...later);
    rows.push([
      input.name,
      ...[median(bare), first, median(later), Math.max(...later)].map((ms) => `${ms.toFixed(1)} ms`),
    ]);
  }
  printTable(
    'The longest stall of the event loop while node:http takes a message of 4 MiB',
    ['Parts from', 'Unguarded, median', 'Guarded, first after start', 'Later, median', 'Later, worst'],
    rows,
  );
  console.log(
    `Worst later stall: ${worst.toFixed(1)} ms, target ${STALL_TARGET_MS} ms: ${worst <= STALL_TARGET_MS ? 'met' : 'MISSED'}`,
  );
}

try {
  printMachine();
  const adminUrl = await createEmptyDatabase(cluster.url);
  const configPath = await initialize(scratch, { adminUrl, peers: [{ source: 'booker', target: 'desk' }] });
  const inputs = messageInputs();
  await throughput(adminUrl, configPath, inputs[0] as Input);
  await stalls(configPath, inputs.slice(QUICK ? -1 : -3));
} finally {
  cluster.remove();
  rmSync(scratch, { recursive: true });
}
