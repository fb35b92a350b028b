import type { BodyKind, Dialect } from '../a2a/body.js';
import { sseEvents } from '../a2a/sse.js';
import { AirlockError } from '../json/error.js';
import { type Admitted, admitted } from './admitted.js';
import { type CallOptions, checkLimit, checkSignal } from './arguments.js';
import type { BodyHead } from './content/examine.js';
import type { Gate } from './gate.js';
import type { Pipeline } from './pipeline.js';
import { type Denial, denialOf, deny, isDenial, type Result } from './reasons.js';
import type { Held } from './record.js';
import type { Quarantined } from './stages/ingress.js';

export interface AdmitStreamOptions extends CallOptions {
  readonly dialect?: Dialect | undefined;
  /** Default 100,000. */
  readonly maxEvents?: number | undefined;
  /** Default 64 MiB. */
  readonly maxBytes?: number | undefined;
  /** For the whole stream. Default 15 minutes. */
  readonly timeoutMs?: number | undefined;
}

export interface StreamDenial extends Denial {
  /** `error` when the stream itself failed. */
  readonly kind: BodyKind;
  readonly taskId: string | null;
  readonly artifactId: string | null;
  readonly final: boolean;
}

/** `event` counts from 0. An artifact has the number of its last chunk. */
export type StreamOutcome = (Admitted | StreamDenial) & { readonly event: number };

/** The bytes of unfinished artifacts, over all the streams of one airlock. */
export interface HeldBytes {
  total: number;
}

export interface StreamParts {
  readonly pipeline: Pipeline;
  readonly gate: Gate;
  readonly heldBytes: HeldBytes;
  readonly maxEventBytes: number;
  readonly quarantine: (raw: Buffer) => Promise<Result<Quarantined>>;
}

interface StoredEvent {
  readonly event: number;
  readonly head: BodyHead;
  readonly held: Held;
}

interface Limits extends CallOptions {
  readonly maxEvents: number;
  readonly maxBytes: number;
  readonly timeoutMs: number;
}

/** A timer set for longer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;
const EVENTS_AT_ONCE = 256;
/** About what a waiting chunk's receipt takes. */
const CHUNK_OVERHEAD_BYTES = 1536;
const ENDED_STATES: ReadonlySet<unknown> = new Set(['completed', 'failed', 'canceled', 'rejected']);

const costOf = ({ held }: StoredEvent): number => held.source.raw.length + CHUNK_OVERHEAD_BYTES;

/** The last outcome of a stream that did not end properly. */
export function streamFault(denial: Denial, taskId: string | null = null, event = 0): StreamOutcome {
  return { ...denial, kind: 'error', taskId, artifactId: null, final: true, event };
}

function limitsOf({ signal, maxEvents, maxBytes, timeoutMs }: AdmitStreamOptions): Limits {
  checkSignal(signal);
  return {
    signal,
    maxEvents: checkLimit('maxEvents', maxEvents ?? 100_000),
    maxBytes: checkLimit('maxBytes', maxBytes ?? 64 * 1024 * 1024),
    timeoutMs: Math.min(checkLimit('timeoutMs', timeoutMs ?? 15 * 60_000), MAX_TIMER_MS),
  };
}

/** Stops at the limits on bytes and time, and on the caller's signal, even while the source is silent. */
async function* bounded(source: AsyncIterable<Uint8Array>, limits: Limits): AsyncGenerator<Uint8Array> {
  const { signal, maxBytes, timeoutMs } = limits;
  // Before the timer is set, because a locked stream throws here.
  const chunks = source[Symbol.asyncIterator]();
  let fault: AirlockError | undefined;
  let interrupt: ((error: AirlockError) => void) | undefined;
  const stop = (code: string, message: string): void => {
    fault ??= new AirlockError(code, message);
    interrupt?.(fault);
  };
  const onAbort = (): void => stop('aborted', "The caller's signal was aborted");
  const timer = setTimeout(stop, timeoutMs, 'stream_limit', `The stream lasted over timeoutMs, ${timeoutMs}`);
  signal?.addEventListener('abort', onAbort);
  if (signal?.aborted) onAbort();

  try {
    for (let bytes = 0; fault === undefined; ) {
      const next = await new Promise<IteratorResult<Uint8Array>>((resolve, reject) => {
        interrupt = reject;
        chunks.next().then(resolve, reject);
      });
      if (next.done) return;
      bytes += next.value.length;
      if (bytes > maxBytes) stop('stream_limit', `The stream is over maxBytes, ${maxBytes}`);
      else yield next.value;
    }
    throw fault;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
    // Not awaited, because a silent source answers only after its next chunk.
    chunks.return?.().catch(() => {});
  }
}

/** Quarantines every event of one stream, and holds an artifact's chunks until they can be decided as a whole. */
export class StreamAdmission {
  readonly #parts: StreamParts;
  readonly #limits: Limits;
  readonly #unfinished = new Map<string, StoredEvent[]>();
  #heldBytes = 0;
  #events = 0;
  #last: BodyHead | undefined;

  constructor(parts: StreamParts, options: AdmitStreamOptions) {
    this.#parts = parts;
    this.#limits = limitsOf(options);
  }

  async *run(source: AsyncIterable<Uint8Array>): AsyncGenerator<StreamOutcome> {
    let fault: Denial | undefined;
    try {
      fault = yield* this.#read(source);
    } catch (error) {
      fault = denialOf(error);
    } finally {
      await this.#reject([...this.#unfinished.keys()].flatMap((key) => this.#take(key)));
    }
    if (fault !== undefined) yield streamFault(fault, this.#last?.taskId, this.#events);
  }

  /** Returns what ended the stream, unless that was its own final event. */
  async *#read(source: AsyncIterable<Uint8Array>): AsyncGenerator<StreamOutcome, Denial | undefined> {
    const { maxEvents } = this.#limits;
    for await (const events of sseEvents(bounded(source, this.#limits), this.#parts)) {
      while (events.length > 0) {
        if (this.#events >= maxEvents) return deny('stream_limit', `The stream has over maxEvents, ${maxEvents}`);
        const batch = events.splice(0, Math.min(EVENTS_AT_ONCE, maxEvents - this.#events));
        const outcomes: Promise<StreamOutcome>[] = [];
        const fault = await this.#sort(await Promise.all(batch.map(this.#parts.quarantine)), outcomes);
        for (const outcome of outcomes) yield await outcome;
        if (fault !== undefined) return fault;
      }
      // A task that waits for input may go on in the same stream. One that has ended cannot.
      const last = this.#last;
      if (last?.final && (last.tasks === undefined || ENDED_STATES.has(last.tasks[0]?.state))) return undefined;
    }
    return this.#last?.final ? undefined : deny('stream_cut');
  }

  /** An event that was refused might have been part of any artifact, so nothing after it is released. */
  async #sort(results: Result<Quarantined>[], outcomes: Promise<StreamOutcome>[]): Promise<Denial | undefined> {
    let fault: Denial | undefined;
    const stranded: StoredEvent[] = [];
    for (const result of results) {
      if (isDenial(result)) {
        fault ??= result;
        continue;
      }
      // Its items are read again when needed, rather than kept for as long as the stream lasts.
      const { receipt, source } = result.held as Held;
      const stored = {
        event: this.#events,
        head: result.head,
        held: { receipt, source: { ...source, items: undefined } },
      };
      if (fault !== undefined) stranded.push(stored);
      else fault = this.#place(stored, outcomes);
    }
    await this.#reject(stranded);
    return fault;
  }

  #place(stored: StoredEvent, outcomes: Promise<StreamOutcome>[]): Denial | undefined {
    const { chunk, final, taskId } = stored.head;
    const release = (key: string): number => outcomes.push(this.#decide(this.#take(key)));
    this.#events++;
    this.#last = stored.head;
    if (chunk === undefined) {
      // Many servers never mark a last chunk.
      if (final) for (const key of [...this.#unfinished.keys()]) release(key);
      outcomes.push(this.#decide([stored]));
      return undefined;
    }
    const key = `${taskId} ${chunk.artifactId}`;
    if (!chunk.append && this.#unfinished.has(key)) release(key);
    if (!this.#unfinished.has(key)) this.#unfinished.set(key, []);
    this.#unfinished.get(key)?.push(stored);
    this.#hold(costOf(stored));
    if (chunk.last) release(key);

    const budget = this.#parts.gate.settings.max_queued_bytes;
    if (this.#heldBytes > budget / 2)
      return deny('stream_limit', 'Unfinished artifacts take over half of max_queued_bytes');
    return this.#heldBytes > 0 && this.#parts.heldBytes.total > budget ? deny('overloaded') : undefined;
  }

  #hold(bytes: number): void {
    this.#heldBytes += bytes;
    this.#parts.heldBytes.total += bytes;
  }

  #take(key: string): StoredEvent[] {
    const chunks = this.#unfinished.get(key) ?? [];
    this.#unfinished.delete(key);
    for (const chunk of chunks) this.#hold(-costOf(chunk));
    return chunks;
  }

  /** The last event's record carries the verdict on them all, and the others are marked as merged into it. */
  async #decide(events: StoredEvent[]): Promise<StreamOutcome> {
    const { pipeline, gate } = this.#parts;
    const { event, head: lastHead, held } = events.at(-1) as StoredEvent;
    const append = events[0]?.head.chunk?.append ?? false;
    const head = { ...lastHead, hasContent: true, chunk: lastHead.chunk && { ...lastHead.chunk, append } };
    const earlier = events.slice(0, -1).map((stored) => stored.held);
    const mergedInto = held.receipt.value.quarantine_id;
    const merge = async (): Promise<Denial | undefined> => {
      const moves = earlier.map(({ receipt }) =>
        pipeline.promoter().move({ record: receipt, state: 'MERGED', reason: 'assembled', mergedInto }),
      );
      const failed = (await Promise.all(moves)).find((reached) => isDenial(reached) || !reached.moved);
      return failed && (isDenial(failed) ? failed : deny('expired', 'A chunk of the artifact has expired'));
    };
    const bytes = events.reduce((total, stored) => total + stored.held.source.raw.length, 0);
    const result = await gate.run(bytes, this.#limits.signal, () =>
      earlier.length === 0 ? pipeline.decide(held) : pipeline.decide({ ...held, earlier }, merge),
    );
    if (!isDenial(result)) return { ...admitted(result, head, false), event };
    const { kind, taskId, final } = head;
    return { id: mergedInto, ...result, kind, taskId, artifactId: head.chunk?.artifactId ?? null, final, event };
  }

  /** If this fails too, the records expire, since nothing else promotes a stream's chunks. */
  async #reject(events: StoredEvent[]): Promise<void> {
    if (events.length === 0) return;
    const { pipeline, gate } = this.#parts;
    await gate.run(0, undefined, () =>
      Promise.all(
        events.map(({ held }) =>
          pipeline.promoter().move({ record: held.receipt, state: 'REJECTED', reason: 'stream_cut' }),
        ),
      ),
    );
  }
}
