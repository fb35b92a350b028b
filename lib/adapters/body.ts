import type { IncomingMessage } from 'node:http';
import { A2A_KEYS } from '../a2a/keys.js';
import { type ChunkReader, openJsonCheck } from '../json/chunk-reader.js';
import { LARGE_BYTES } from '../quarantine/content/source.js';
import { deny } from '../quarantine/reasons.js';
import { DeniedError, malformed, refuse } from './reasons.js';

interface BodyLimits {
  readonly maxBytes: number;
  readonly timeoutMs: number;
  /** Asked before each chunk is kept. */
  readonly reserve?: (bytes: number) => boolean;
}

function tooLarge(maxBytes: number): DeniedError {
  return new DeniedError(deny('too_large', `The body is over ${maxBytes} bytes`));
}

/** Few enough steps that little is copied twice, and no one turn of the event loop copies much. */
const GROWTH = 8;
const NO_BYTES = Buffer.alloc(0);

/** A large body is read in a worker thread, which takes shared memory without a copy on the event loop. */
function allocate(bytes: number): Buffer {
  return bytes < LARGE_BYTES ? Buffer.allocUnsafe(bytes) : Buffer.from(new SharedArrayBuffer(bytes));
}

/** One buffer that follows what has arrived: a declared length is only a claim, and a kept chunk costs far more than a byte. */
export class Collector {
  readonly #limit: number;
  #buffer: Buffer = NO_BYTES;
  #length = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  get length(): number {
    return this.#length;
  }

  add(chunk: Buffer): void {
    const length = this.#length + chunk.length;
    if (this.#length === 0) {
      this.#buffer = chunk;
    } else {
      if (length > this.#buffer.length) {
        const larger = allocate(Math.min(this.#limit, length * GROWTH));
        this.#buffer.copy(larger, 0, 0, this.#length);
        this.#buffer = larger;
      }
      chunk.copy(this.#buffer, this.#length);
    }
    this.#length = length;
  }

  bytes(): Buffer {
    return this.#length === this.#buffer.length ? this.#buffer : this.#buffer.subarray(0, this.#length);
  }
}

/** The exact bytes of a JSON body. It is refused at the chunk that holds the first bad byte or passes a limit. */
export function receiveBody(source: IncomingMessage, { maxBytes, timeoutMs, reserve }: BodyLimits): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const declared = Number(source.headers['content-length']);
    if (declared > maxBytes) throw tooLarge(maxBytes);
    if (source.readableDidRead || source.readableEnded) throw refuse('body_already_read');
    if (source.destroyed) throw refuse('body_incomplete');
    const body = new Collector(declared || maxBytes);
    let check: ChunkReader<void> | undefined;

    const stop = (): void => {
      clearTimeout(deadline);
      check?.close();
      source.off('data', onData).off('end', onEnd).off('close', onBreak);
    };
    const fail = (error: DeniedError): void => {
      stop();
      reject(error);
    };
    const onData = (chunk: Buffer): void => {
      const length = body.length + chunk.length;
      if (length > maxBytes) fail(tooLarge(maxBytes));
      else if (reserve?.(chunk.length) === false) fail(refuse('gateway_busy'));
      else keep(chunk);
    };
    const keep = (chunk: Buffer): void => {
      body.add(chunk);
      // With the last chunk in hand there is nothing to save by looking early, and most bodies are one chunk.
      if (body.length === declared) return;
      try {
        check ??= openJsonCheck({ maxBytes, declaredKeys: A2A_KEYS });
        check.write(chunk);
      } catch (error) {
        fail(malformed(error));
      }
    };
    const onEnd = (): void => {
      stop();
      resolve(body.bytes());
    };
    const onBreak = (): void => fail(refuse('body_incomplete'));
    const deadline = setTimeout(onBreak, timeoutMs);
    source.on('data', onData).on('end', onEnd).on('close', onBreak);
  });
}
