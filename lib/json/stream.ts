import { addon } from './addon.js';
import type { JsonOptions } from './limits.js';
import { explainRefusal } from './refusal.js';

/** Bytes, a Node stream, a web stream, or any other iterable of chunks. */
export type ByteSource = Uint8Array | AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export interface StreamOptions {
  /** Rejects the call at once with the signal's reason, even while the source is silent. */
  readonly signal?: AbortSignal | undefined;
}

/** A document part-way through the addon. */
export type NativeStream<Result> = { readonly __result: Result };

/** A step with a chunk copies it before returning. A step with none ends the document. After a throw the stream is spent. */
export interface StreamFunctions {
  advanceStream(stream: NativeStream<unknown>, chunk: Uint8Array): void;
  advanceStream<Result>(stream: NativeStream<Result>): Result;
  advanceStreamOnPool(stream: NativeStream<unknown>, chunk: Uint8Array): Promise<void>;
  advanceStreamOnPool<Result>(stream: NativeStream<Result>): Promise<Result>;
  closeStream(stream: NativeStream<unknown>): void;
}

/** Up to this size the work holds the event loop for less time than handing it to the pool does. */
const INLINE_BYTES = 8 * 1024;

/** Feeds the whole source to a stream on Node's thread pool. At a refusal it stops reading, which closes the source. */
export function drain<Result>(
  source: ByteSource,
  stream: NativeStream<Result>,
  options: (JsonOptions & StreamOptions) | undefined,
): Promise<Result> {
  const signal = options?.signal;
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal?.reason);
    signal?.addEventListener('abort', onAbort, { once: true });
    feed(source, stream, options)
      .finally(() => signal?.removeEventListener('abort', onAbort))
      .then(resolve, reject);
  });
}

async function feed<Result>(
  source: ByteSource,
  stream: NativeStream<Result>,
  options: (JsonOptions & StreamOptions) | undefined,
): Promise<Result> {
  const { advanceStream, advanceStreamOnPool, closeStream } = addon<StreamFunctions>();
  const explain = (thrown: unknown): never => {
    throw explainRefusal(thrown, options);
  };
  try {
    options?.signal?.throwIfAborted();
    if (ArrayBuffer.isView(source)) {
      if (source.byteLength <= INLINE_BYTES) {
        try {
          advanceStream(stream, source);
          return advanceStream(stream);
        } catch (thrown) {
          explain(thrown);
        }
      }
      // Before any await, so that the result is of the bytes as they were at the call.
      await advanceStreamOnPool(stream, source).catch(explain);
    } else {
      for await (const chunk of source) {
        options?.signal?.throwIfAborted();
        await advanceStreamOnPool(stream, chunk).catch(explain);
      }
    }
    return await advanceStreamOnPool(stream).catch(explain);
  } finally {
    closeStream(stream);
  }
}
