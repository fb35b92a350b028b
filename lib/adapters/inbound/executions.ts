import { Batcher } from '../../database/batcher.js';
import type { Database } from '../../database/database.js';
import { Execution, type State } from './execution.js';

/** What the first run of a message left for its retries. */
export interface EarlierRun {
  readonly taskId: string | null;
  readonly reply: Buffer | null;
}

export interface InterruptedExecution {
  /** The message's quarantine id. */
  readonly id: string;
  readonly taskId: string | null;
  /** False if the agent never saw the message. */
  readonly started: boolean;
}

type Claim =
  | { readonly status: 'taken'; readonly execution: Execution }
  | { readonly status: 'running' | 'interrupted' }
  | ({ readonly status: 'done' } & EarlierRun);

interface ClaimRow {
  readonly place: number;
  readonly status: Claim['status'];
  readonly first_use: string;
  readonly task: string | null;
  readonly answer: Buffer | null;
}

const BATCH = { maxItems: 512, maxBytes: 4 << 20 };
const RENEWALS_PER_LEASE = 3;

/** Stores the executions of one gateway in batches, and renews their leases. */
export class Executions {
  readonly #database: Database;
  readonly #leaseMs: number;
  readonly #firstState: State;
  readonly #claims = new Batcher<Execution, Claim>((batch) => this.#claimAll(batch), BATCH);
  readonly #writes = new Batcher<Execution, boolean>((batch) => this.#writeAll(batch), BATCH);
  /** Those whose last state is not yet stored. */
  readonly #live = new Set<Execution>();
  #renewals: NodeJS.Timeout | undefined;

  /** With `startsAtOnce` a claim counts as a start, which saves a write where nothing lies between the two. */
  constructor(database: Database, leaseMs: number, startsAtOnce: boolean) {
    this.#database = database;
    this.#leaseMs = leaseMs;
    this.#firstState = startsAtOnce ? 'started' : 'claimed';
  }

  async claim(tenant: string, id: string): Promise<Claim> {
    const execution = new Execution(tenant, id, this.#firstState, this.#save);
    try {
      const claim = await this.#claims.add(execution);
      if (claim.status === 'taken') this.#track(execution);
      return claim;
    } catch (error) {
      // The claim may have been committed all the same.
      execution.end('released');
      throw error;
    }
  }

  interrupted(tenant: string, limit: number): Promise<InterruptedExecution[]> {
    return this.#database.query(
      `SELECT quarantine_id AS id, task_id AS "taskId", state <> 'claimed' AS started FROM airlock.executions
       WHERE tenant_id = $1 AND state IN ('claimed', 'started', 'failed') AND (state = 'failed' OR lease_until < now())
       ORDER BY lease_until DESC LIMIT $2`,
      [tenant, limit],
    );
  }

  /** Stores what has ended. The leases of what still runs are left to lapse. */
  async close(): Promise<void> {
    await this.#claims.drain();
    await this.#writes.drain();
    this.#live.clear();
    this.#renew();
  }

  readonly #save = (execution: Execution): Promise<boolean> =>
    this.#writes.add(execution, execution.reply?.length).catch(() => false);

  #track(execution: Execution): void {
    this.#live.add(execution);
    this.#renewals ??= setInterval(() => this.#renew(), this.#leaseMs / RENEWALS_PER_LEASE).unref();
  }

  #renew(): void {
    for (const execution of this.#live) if (!execution.renew()) this.#live.delete(execution);
    if (this.#live.size > 0) return;
    clearInterval(this.#renewals);
    this.#renewals = undefined;
  }

  async #claimAll(batch: Execution[]): Promise<Claim[]> {
    const rows = await this.#database.query<ClaimRow>('SELECT * FROM airlock.claim_executions($1, $2, $3, $4, $5)', [
      ...keysOf(batch),
      this.#firstState,
      this.#leaseMs,
    ]);
    const claims = batch.map((execution): Claim => ({ status: 'taken', execution }));
    for (const { place, status, first_use, task, answer } of rows) {
      if (status === 'taken') (batch[place - 1] as Execution).useId = first_use;
      else claims[place - 1] = status === 'done' ? { status, taskId: task, reply: answer } : { status };
    }
    return claims;
  }

  async #writeAll(batch: Execution[]): Promise<boolean[]> {
    // A renewal and a move may meet in one batch, and a statement updates a row only once.
    const distinct = [...new Set(batch)];
    const ended = distinct.filter((execution) => !execution.isOpen);
    const rows = await this.#database.query<{ place: number }>(
      'SELECT place FROM airlock.advance_executions($1, $2, $3, $4, $5, $6, $7) place',
      [
        ...keysOf(distinct),
        distinct.map((execution) => execution.state),
        distinct.map((execution) => execution.taskId),
        distinct.map((execution) => execution.reply),
        this.#leaseMs,
      ],
    );
    for (const execution of ended) this.#live.delete(execution);
    const lost = new Set(rows.map(({ place }) => distinct[place - 1]));
    return batch.map((execution) => !lost.has(execution));
  }
}

function keysOf(batch: readonly Execution[]): string[][] {
  return [batch.map(({ tenant }) => tenant), batch.map(({ id }) => id), batch.map(({ owner }) => owner)];
}
