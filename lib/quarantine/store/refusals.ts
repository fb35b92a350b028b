import { setTimeout as sleep } from 'node:timers/promises';
import { Batcher } from '../../database/batcher.js';
import type { Database } from '../../database/database.js';
import { isDenial } from '../reasons.js';
import { call, inBatch } from './call.js';

interface Tally {
  readonly tenant: string;
  readonly reason: string;
  count: number;
  /** Missing while the tally waits for the database to come back. */
  stored?: Promise<unknown> | undefined;
}

const MAX_TALLIES = 100_000;
/** A refusal waits this long for its count to be stored, so that a lost database cannot hold it up. */
const PATIENCE_MS = 1000;

/** Counts refusals before quarantine by tenant and reason. A flood of one kind is one row in one statement. */
export class RefusalCounts {
  readonly #database: Database;
  readonly #tallies = new Map<string, Tally>();
  readonly #batcher = new Batcher((keys: string[]) => this.#store(keys), { maxItems: 1024 });
  #hasStranded = false;

  constructor(database: Database) {
    this.#database = database;
  }

  /** Never rejects. */
  add(tenant: string, reason: string): Promise<unknown> {
    const key = `${reason} ${tenant}`;
    if (this.#tallies.size >= MAX_TALLIES && !this.#tallies.has(key)) return Promise.resolve();
    const tally = this.#tally(key, { tenant, reason, count: 1 });
    tally.stored ??= Promise.race([this.#batcher.add(key), sleep(PATIENCE_MS, undefined, { ref: false })]);
    return tally.stored;
  }

  /** Sends again the tallies that met an outage. */
  retry(): void {
    if (!this.#hasStranded) return;
    this.#hasStranded = false;
    for (const [key, tally] of this.#tallies) tally.stored ??= this.#batcher.add(key);
  }

  flush(): Promise<void> {
    this.retry();
    return this.#batcher.drain();
  }

  #tally(key: string, { tenant, reason, count }: Tally): Tally {
    const tally = this.#tallies.get(key) ?? { tenant, reason, count: 0 };
    tally.count += count;
    this.#tallies.set(key, tally);
    return tally;
  }

  async #store(keys: readonly string[]): Promise<unknown[]> {
    const tallies = keys.map((key) => this.#tallies.get(key) as Tally);
    for (const key of keys) this.#tallies.delete(key);
    const results = await inBatch(tallies, async (batch) => {
      const columns = [batch.map((t) => t.tenant), batch.map((t) => t.reason), batch.map((t) => t.count)];
      await call(this.#database, 'count_refusals', columns);
      return [...batch];
    });
    results.forEach((result, index) => {
      if (isDenial(result) && result.reason === 'database_unavailable') {
        this.#hasStranded = true;
        this.#tally(keys[index] as string, tallies[index] as Tally);
      }
    });
    return results;
  }
}
