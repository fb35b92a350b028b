import { randomUUID } from 'node:crypto';
import { isWireId } from '../../a2a/fields.js';
import { Batcher } from '../../database/batcher.js';
import type { Database } from '../../database/database.js';

/** sql/001/60-executions.sql says what each means. */
type State = 'claimed' | 'started' | End;
type End = 'done' | 'released' | 'failed';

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
const MAX_REPLY_BYTES = 4 << 20;
const RENEWALS_PER_LEASE = 3;
/** How long we wait for a handler whose peer has gone, or for a database that will not take our last write. */
const PATIENCE_MS = 15 * 60_000;

/** One attempt to run one message. */
export class Execution {
  readonly tenant: string;
  readonly id: string;
  readonly owner: string = randomUUID();
  useId: string = this.owner;
  state: State;
  taskId: string | null = null;
  reply: Buffer | null = null;
  #giveUpAt = Number.POSITIVE_INFINITY;
  #isUsed = false;
  #endOf: (() => End | undefined) | undefined;
  readonly #save: (execution: Execution) => Promise<boolean>;

  constructor(tenant: string, id: string, state: State, save: (execution: Execution) => Promise<boolean>) {
    this.tenant = tenant;
    this.id = id;
    this.state = state;
    this.#save = save;
  }

  get isOpen(): boolean {
    return this.state === 'claimed' || this.state === 'started';
  }

  /** Resolves true once it is durable that the agent has the message, and false if the agent must not run it. */
  async start(): Promise<boolean> {
    if (this.state !== 'claimed') return false;
    this.state = 'started';
    if (await this.#save(this)) return true;
    this.end('released');
    return false;
  }

  /** True for the one executor that may run a started message. */
  use(taskId: string): boolean {
    if (this.state !== 'started' || this.#isUsed) return false;
    this.#isUsed = true;
    this.taskId = isWireId(taskId) ? taskId : null;
    void this.#save(this);
    return true;
  }

  releaseIfUnused(): void {
    if (!this.#isUsed) this.end('released');
  }

  /** Only the first end counts. Nobody waits for it: until it is stored, a retry is told to come back. */
  end(state: End, reply?: string): void {
    if (!this.isOpen) return;
    this.state = state;
    if (reply !== undefined && reply.length <= MAX_REPLY_BYTES) this.reply = Buffer.from(reply);
    this.#giveUpAt = Date.now() + PATIENCE_MS;
    void this.#save(this);
  }

  /** For a run whose end may raise no event: it is asked for now, and at each renewal. */
  watch(endOf: () => End | undefined): void {
    if (!this.isOpen) return;
    this.#endOf = endOf;
    this.#giveUpAt = Date.now() + PATIENCE_MS;
    this.#endIfOver();
  }

  /** Renews the lease, or repeats a write that failed. Returns false when it is time to let the lease lapse. */
  renew(): boolean {
    this.#endIfOver();
    if (Date.now() >= this.#giveUpAt) return false;
    void this.#save(this);
    return true;
  }

  #endIfOver(): void {
    const end = this.#endOf?.();
    if (end !== undefined) this.end(end);
  }
}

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
       WHERE tenant_id = $1 AND (state = 'failed' OR state IN ('claimed', 'started') AND lease_until < now())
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
