import { addon } from './addon.js';
import { AirlockError } from './error.js';
import { type JsonOptions, maxBytesOf, maxDepthOf } from './limits.js';
import { explainRefusal } from './refusal.js';
import type { NativeStream, StreamFunctions } from './stream.js';

interface CheckFunctions {
  openCheck(maxBytes: number, maxDepth: number): NativeStream<void>;
}

/** Checks chunks as `parse` would and keeps nothing, for refusing a body before the rest of it has arrived. */
export function openJsonCheck(options?: JsonOptions): ChunkReader<void> {
  return new ChunkReader(addon<CheckFunctions>().openCheck(maxBytesOf(options), maxDepthOf(options)), options);
}

/** Drives a native stream on this thread. After its first error it throws that error at every call. */
export class ChunkReader<Result> {
  readonly #stream: NativeStream<Result>;
  readonly #options: JsonOptions | undefined;
  #hasEnded = false;
  #failure: unknown;

  constructor(stream: NativeStream<Result>, options: JsonOptions | undefined) {
    this.#stream = stream;
    this.#options = options;
  }

  write(chunk: Uint8Array): void {
    this.#step((native) => native.advanceStream(this.#stream, chunk));
  }

  end(): Result {
    const result = this.#step((native) => native.advanceStream(this.#stream));
    this.#hasEnded = true;
    return result;
  }

  /** May be called at any time, and more than once. */
  close(): void {
    this.#hasEnded = true;
    addon<StreamFunctions>().closeStream(this.#stream);
  }

  #step<Value>(advance: (native: StreamFunctions) => Value): Value {
    if (this.#failure !== undefined) throw this.#failure;
    if (this.#hasEnded)
      throw new AirlockError('document_ended', 'This document has ended. Use one Inspector for each.');
    try {
      return advance(addon<StreamFunctions>());
    } catch (thrown) {
      this.#failure = explainRefusal(thrown, this.#options);
      this.close();
      throw this.#failure;
    }
  }
}
