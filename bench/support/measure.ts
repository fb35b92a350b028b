import { Bench } from 'tinybench';

/** Makes every benchmark a moment long, to check that it runs. Its figures then mean nothing. */
export const QUICK: boolean = Boolean(process.env.AIRLOCK_BENCH_QUICK);

const ROUNDS = QUICK ? 1 : 3;
const PAIRED_ROUNDS = QUICK ? 1 : 5;
const ROUND_MS = QUICK ? 5 : 120;
/** Calls are timed in batches about this long, so that reading the clock is no part of the result. */
const BATCH_MS = 0.1;

/**
 * Seconds per call of each synchronous contender: the median of a few rounds taken in turn, so that a change in the
 * machine's load falls on all alike. Within a round it is the mean, which charges each for its garbage.
 */
export function measure<Name extends string>(contenders: Record<Name, () => unknown>): Record<Name, number> {
  const entries = Object.entries<() => unknown>(contenders).map(([name, call]) => ({
    name,
    call,
    batchSize: warmUp(call),
    rounds: [] as number[],
  }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { call, batchSize, rounds } of entries) rounds.push(timeRound(call, batchSize));
  }
  return Object.fromEntries(entries.map(({ name, rounds }) => [name, median(rounds)])) as Record<Name, number>;
}

/** Seconds per call, each awaited before the next, as a request handler would. */
export async function measureAsync(call: () => unknown, roundMs: number = ROUND_MS): Promise<number> {
  const time = Math.min(roundMs, ROUND_MS);
  const bench = new Bench({ time, warmupTime: time, iterations: 3, warmupIterations: 1, throws: true });
  for (let round = 0; round < ROUNDS; round++) bench.add(`round ${round}`, call, { async: true });
  const tasks = await bench.run();
  return median(tasks.map(({ result }) => (result.state === 'completed' ? result.latency.mean / 1000 : Number.NaN)));
}

/** For sides that cannot share `measure`. Each round times both, one after the other, and the middle ratio is kept. */
export async function medianRound<Round extends { ratio: number }>(run: () => Promise<Round>): Promise<Round> {
  const rounds: Round[] = [];
  for (let round = 0; round < PAIRED_ROUNDS; round++) rounds.push(await run());
  return rounds.sort((left, right) => left.ratio - right.ratio)[PAIRED_ROUNDS >> 1] as Round;
}

/** The load that gives the most a second. */
export async function bestOf(
  loads: readonly number[],
  perSecondAt: (load: number) => Promise<number>,
): Promise<number> {
  if (loads.length === 1) return loads[0] as number;
  const rates: number[] = [];
  for (const load of loads) rates.push(await perSecondAt(load));
  return loads[rates.indexOf(Math.max(...rates))] as number;
}

/** Returns how many calls fill a batch. */
function warmUp(call: () => unknown): number {
  const start = performance.now();
  let calls = 0;
  do {
    call();
    calls++;
  } while (performance.now() - start < ROUND_MS / 2);
  return Math.ceil((BATCH_MS * calls) / (performance.now() - start));
}

function timeRound(call: () => unknown, batchSize: number): number {
  const bench = new Bench({ time: ROUND_MS, iterations: QUICK ? 1 : 3, warmup: false, throws: true });
  const batch = (): void => {
    for (let index = 0; index < batchSize; index++) call();
  };
  const result = bench.add('batch', batch, { async: false }).runSync()[0]?.result;
  if (result?.state !== 'completed') throw new Error('A benchmark round did not complete.');
  return result.latency.mean / 1000 / batchSize;
}

export function median(values: readonly number[]): number {
  return values.toSorted((left, right) => left - right)[values.length >> 1] ?? Number.NaN;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}
