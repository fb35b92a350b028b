import type { Telemetry } from '../evidence/telemetry.js';
import { checkSignal } from './arguments.js';
import { type Denial, denialOf, deny, type Result } from './reasons.js';
import type { Settings } from './setup/setup.js';

/** Lets queued work see that nobody waits for it any more. */
export interface Caller {
  readonly gaveUp: Denial | undefined;
}

/** About what a call's receipts and promises take beside its body. */
export const CALL_OVERHEAD_BYTES = 4096;

/** Bounds the work in flight: in bytes, by a deadline and by the caller's signal. */
export class Gate {
  settings: Settings;
  readonly #telemetry: Telemetry;
  /** One listener for each signal, because a gateway may share one among thousands of calls. */
  readonly #watchers = new WeakMap<AbortSignal, Set<() => void>>();
  #queuedBytes = 0;
  #closed = false;
  #onEmpty: (() => void) | undefined;

  constructor(settings: Settings, telemetry: Telemetry) {
    this.settings = settings;
    this.#telemetry = telemetry;
  }

  /**
   * Throws only for a signal that is none, and never rejects. The bytes stay counted until the work really ends, even
   * if its caller has had an answer.
   */
  run<Value>(
    bytes: number,
    signal: AbortSignal | undefined,
    work: (caller: Caller) => Promise<Result<Value>>,
  ): Promise<Result<Value>> {
    checkSignal(signal);
    const cost = bytes + CALL_OVERHEAD_BYTES;
    const refusal = this.#refusal(cost, signal);
    if (refusal !== undefined) return Promise.resolve(refusal);
    this.#count(cost);

    return new Promise((resolve) => {
      const caller: { gaveUp: Denial | undefined } = { gaveUp: undefined };
      const giveUp = (reason: 'aborted' | 'deadline_exceeded' = 'aborted'): void => {
        caller.gaveUp ??= deny(reason);
        resolve(caller.gaveUp);
      };
      const timer = setTimeout(giveUp, this.settings.timeout_ms, 'deadline_exceeded');
      const watchers = signal && this.#watch(signal).add(giveUp);
      const finish = (result: Result<Value>): void => {
        clearTimeout(timer);
        watchers?.delete(giveUp);
        resolve(result);
        this.#count(-cost);
      };
      const fail = (error: unknown): void => finish(denialOf(error));
      try {
        work(caller).then(finish, fail);
      } catch (error) {
        fail(error);
      }
    });
  }

  /** Refuses new work, and resolves once the rest has ended. */
  close(): Promise<void> {
    this.#closed = true;
    return new Promise((resolve) => {
      this.#onEmpty = resolve;
      this.#count(0);
    });
  }

  #refusal(cost: number, signal: AbortSignal | undefined): Denial | undefined {
    if (this.#closed) return deny('closed');
    if (signal?.aborted) return deny('aborted');
    // An empty queue takes any message, or one larger than the queue could never get in.
    const isFull = this.#queuedBytes > 0 && this.#queuedBytes + cost > this.settings.max_queued_bytes;
    return isFull ? deny('overloaded') : undefined;
  }

  #count(bytes: number): void {
    this.#queuedBytes += bytes;
    this.#telemetry.queued(this.#queuedBytes);
    if (this.#queuedBytes === 0) this.#onEmpty?.();
  }

  #watch(signal: AbortSignal): Set<() => void> {
    const known = this.#watchers.get(signal);
    if (known !== undefined) return known;
    const watchers = new Set<() => void>();
    signal.addEventListener('abort', () => {
      for (const giveUp of watchers) giveUp();
    });
    this.#watchers.set(signal, watchers);
    return watchers;
  }
}
