import type { Dialect } from '../a2a/body.js';
import { AirlockError } from '../json/error.js';
import { type CallOptions, checkLimit, checkSignal, checkTimeout } from './arguments.js';

export interface AdmitStreamOptions extends CallOptions {
  readonly dialect?: Dialect | undefined;
  /** Default 100,000. */
  readonly maxEvents?: number | undefined;
  /** Default 64 MiB. */
  readonly maxBytes?: number | undefined;
  /** For the whole stream. Default 15 minutes. */
  readonly timeoutMs?: number | undefined;
}

export interface StreamLimits extends CallOptions {
  readonly maxEvents: number;
  readonly maxBytes: number;
  readonly timeoutMs: number;
}

export function limitsOf({ signal, maxEvents, maxBytes, timeoutMs }: AdmitStreamOptions): StreamLimits {
  checkSignal(signal);
  return {
    signal,
    maxEvents: checkLimit('maxEvents', maxEvents ?? 100_000),
    maxBytes: checkLimit('maxBytes', maxBytes ?? 64 * 1024 * 1024),
    timeoutMs: checkTimeout('timeoutMs', timeoutMs ?? 15 * 60_000),
  };
}

/** A stream's bytes. It stops at the limits on bytes and time, and on the caller's signal, even while the source is silent. */
export class BoundedSource {
  #fault: AirlockError | undefined;
  #interrupt: ((error: AirlockError) => void) | undefined;

  /** Makes the read that is waiting, or else the next, throw. */
  stop(code: string, message: string): void {
    this.#fault ??= new AirlockError(code, message);
    this.#interrupt?.(this.#fault);
  }

  async *read(source: AsyncIterable<Uint8Array>, limits: StreamLimits): AsyncGenerator<Uint8Array> {
    const { signal, maxBytes, timeoutMs } = limits;
    // Before the timer is set, because a locked stream throws here.
    const chunks = source[Symbol.asyncIterator]();
    const onAbort = (): void => this.stop('aborted', "The caller's signal was aborted");
    const timer = setTimeout(
      () => this.stop('stream_limit', `The stream lasted over timeoutMs, ${timeoutMs}`),
      timeoutMs,
    );
    signal?.addEventListener('abort', onAbort);
    if (signal?.aborted) onAbort();

    try {
      for (let bytes = 0; this.#fault === undefined; ) {
        const next = await new Promise<IteratorResult<Uint8Array>>((resolve, reject) => {
          this.#interrupt = reject;
          chunks.next().then(resolve, reject);
        });
        if (next.done) return;
        bytes += next.value.length;
        if (bytes > maxBytes) this.stop('stream_limit', `The stream is over maxBytes, ${maxBytes}`);
        else yield next.value;
      }
      throw this.#fault;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
      // Not awaited, because a silent source answers only after its next chunk.
      chunks.return?.().catch(() => {});
    }
  }
}
