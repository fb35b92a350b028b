// One run of `admit` then `loadForContext`, in a process of its own so that its memory can be measured.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Airlock } from 'a2a-airlock';

export interface LoadPlan {
  readonly configPath: string;
  readonly message: string;
  readonly count: number;
  readonly warmUp: number;
  /** Either this many calls at once, or this many a second whatever the answers take. */
  readonly pace: { readonly inFlight: number } | { readonly perSecond: number };
  readonly tenants: number;
}

export interface LoadResult {
  readonly perSecond: number;
  readonly p50Ms: number;
  readonly p99Ms: number;
  readonly peakMegabytes: number;
}

async function run({ configPath, message, count, warmUp, pace, tenants }: LoadPlan): Promise<LoadResult> {
  const airlock = await Airlock.open(configPath);
  const firstId = randomUUID();
  const template = Buffer.from(JSON.stringify({ ...JSON.parse(message), messageId: firstId }));
  const idOffset = template.indexOf(firstId);
  const latencies = new Float32Array(count);

  async function pass(index: number, start = performance.now()): Promise<void> {
    const bytes = Buffer.from(template);
    bytes.write(randomUUID(), idOffset, 'latin1');
    const identity = {
      tenant: `tenant-${index % tenants}`,
      source: 'booker',
      target: 'desk',
      workScope: `trip-${index}`,
    };
    const admitted = await airlock.admit(bytes, identity);
    const loaded = admitted.outcome === 'PASS' ? await airlock.loadForContext(admitted.id, identity) : admitted;
    if (loaded.outcome !== 'PASS') throw new Error(`${loaded.reason}: ${loaded.detail}`);
    latencies[index] = performance.now() - start;
  }

  async function drive(total: number): Promise<void> {
    let next = 0;
    if ('inFlight' in pace) {
      const caller = async (): Promise<void> => {
        while (next < total) await pass(next++);
      };
      await Promise.all(Array.from({ length: pace.inFlight }, caller));
      return;
    }
    // Latency runs from when a message was due, so that a stall counts against every message that it delays.
    const calls: Promise<void>[] = [];
    const start = performance.now();
    const dueAt = (index: number): number => start + (index * 1000) / pace.perSecond;
    for (; next < total; await sleep(1)) {
      for (; next < total && dueAt(next) <= performance.now(); next++) calls.push(pass(next, dueAt(next)));
    }
    await Promise.all(calls);
  }

  await drive(warmUp);
  const start = performance.now();
  await drive(count);
  const perSecond = (count * 1000) / (performance.now() - start);
  await airlock.close();
  latencies.sort();
  const at = (share: number): number => latencies[Math.floor(count * share)] ?? Number.NaN;
  return { perSecond, p50Ms: at(0.5), p99Ms: at(0.99), peakMegabytes: process.resourceUsage().maxRSS / 1024 };
}

process.once('message', async (plan: LoadPlan) => process.send?.(await run(plan), () => process.disconnect()));
