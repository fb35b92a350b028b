import { randomUUID } from 'node:crypto';
import { isWireId } from '../../a2a/fields.js';

/** sql/001/60-executions.sql says what each means. */
export type State = 'claimed' | 'started' | End;
type End = 'done' | 'released' | 'failed';

const MAX_REPLY_BYTES = 4 << 20;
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
