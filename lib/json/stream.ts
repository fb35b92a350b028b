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

/** What a chunk costs beside its bytes, so that even a run of empty ones lets the event loop turn. */
const CHUNK_COST_BYTES = 256;

/** Whether the synchronous form should stand in for the asynchronous one. */
export function isQuickAtOnce(source: ByteSource, options: StreamOptions | undefined): source is Uint8Array {
  return ArrayBuffer.isView(source) && source.byteLength <= INLINE_BYTES && !options?.signal?.aborted;
}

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
  try {
    options?.signal?.throwIfAborted();
    let totalBytes = 0;
    let bytesSinceTurn = 0;
    const advance = (chunk: Uint8Array): Promise<void> | void => {
      options?.signal?.throwIfAborted();
      totalBytes += chunk?.byteLength;
      bytesSinceTurn += chunk?.byteLength + CHUNK_COST_BYTES;
      if (bytesSinceTurn <= INLINE_BYTES) return advanceStream(stream, chunk);
      bytesSinceTurn = 0;
      return advanceStreamOnPool(stream, chunk);
    };
    // Bytes are copied before any await, so that the result is of them as they were at the call.
    if (ArrayBuffer.isView(source)) await advance(source);
    else for await (const chunk of checkIterable(source)) await advance(chunk);
    return totalBytes <= INLINE_BYTES ? advanceStream(stream) : await advanceStreamOnPool(stream);
  } catch (thrown) {
    throw explainRefusal(thrown, options);
  } finally {
    closeStream(stream);
  }
}

function checkIterable<Source>(source: Source): Source {
  if (Symbol.asyncIterator in Object(source) || Symbol.iterator in Object(source)) return source;
  throw new TypeError('Expected a Buffer or Uint8Array, or a stream of them.');
}
