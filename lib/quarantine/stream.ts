import { sseEvents } from '../a2a/sse.js';
import type { BodyHead } from './content/examine.js';
import { CALL_OVERHEAD_BYTES } from './gate.js';
import { type Denial, denialOf, deny, isDenial, type Result } from './reasons.js';
import type { Held } from './record.js';
import type { Quarantined } from './stages/ingress.js';
import { EventDecider, type StoredEvent, type StreamOutcome, type StreamStages } from './stream-events.js';
import { type AdmitStreamOptions, BoundedSource, limitsOf, type StreamLimits } from './stream-source.js';

export type { HeldBytes, StreamOutcome } from './stream-events.js';
export type { AdmitStreamOptions } from './stream-source.js';

export interface StreamParts extends StreamStages {
  readonly maxEventBytes: number;
  /** Stores events in the order of the calls. */
  readonly quarantine: (raw: Buffer) => Promise<Result<Quarantined>>;
}

/** An event that has been read, and whose outcomes the caller has not had yet. */
interface InFlight {
  readonly cost: number;
  readonly outcomes: Promise<StreamOutcome[]>;
}

/** How much of `max_queued_bytes` one stream may read ahead, and all together, so that it never causes an overload. */
const SHARE_OF_ONE = 1 / 256;
const SHARE_OF_ALL = 1 / 8;
const ENDED_STATES: ReadonlySet<unknown> = new Set(['completed', 'failed', 'canceled', 'rejected']);

/** More may follow a message, or a task that waits for input. Nothing can follow an error, or a task that has ended. */
function endsStream(head: BodyHead | undefined): boolean {
  return head?.kind === 'error' || ENDED_STATES.has(head?.tasks?.[0]?.state);
}

/** The last outcome of a stream that did not end properly. */
export function streamFault(denial: Denial, taskId: string | null = null, event = 0): StreamOutcome {
  return { ...denial, kind: 'error', taskId, artifactId: null, final: true, event };
}

/** Reads one stream a little ahead of its caller, quarantines every event, and gives the outcomes in order. */
export class StreamAdmission {
  readonly #parts: StreamParts;
  readonly #limits: StreamLimits;
  readonly #decider: EventDecider;
  readonly #source = new BoundedSource();
  readonly #inFlight: InFlight[] = [];
  #inFlightBytes = 0;
  #lastPlaced: Promise<unknown> = Promise.resolve();
  /** Stored after the stream had failed or been left. */
  readonly #stranded: StoredEvent[] = [];
  #reader: 'reading' | 'full' | 'done' = 'reading';
  #isStopped = false;
  #refusal: Denial | undefined;
  #events = 0;
  #last: BodyHead | undefined;
  #onEvent: (() => void) | undefined;
  #onRoom: (() => void) | undefined;

  constructor(parts: StreamParts, options: AdmitStreamOptions) {
    this.#parts = parts;
    this.#limits = limitsOf(options);
    this.#decider = new EventDecider(parts, options.signal);
  }

  async *run(source: AsyncIterable<Uint8Array>): AsyncGenerator<StreamOutcome> {
    const reading = this.#read(source);
    let fault: Denial | undefined;
    try {
      fault = yield* this.#outcomes(reading);
    } finally {
      this.#stop();
      await reading;
      for (const { outcomes } of this.#inFlight) await outcomes;
      await this.#decider.reject([...this.#stranded, ...this.#decider.takeUnfinished().flat()]);
    }
    if (fault !== undefined) yield streamFault(fault, this.#last?.taskId, this.#events);
  }

  /** Returns what ended the stream, unless that was its own final event. */
  async *#outcomes(reading: Promise<Denial | undefined>): AsyncGenerator<StreamOutcome, Denial | undefined> {
    for (;;) {
      const next = this.#inFlight.shift();
      if (next !== undefined) {
        const outcomes = await next.outcomes;
        if (this.#limits.signal?.aborted) return deny('aborted');
        yield* outcomes;
        this.#inFlightBytes -= next.cost;
        this.#onRoom?.();
      } else if (this.#reader !== 'full' && endsStream(this.#last)) {
        // Whatever follows the end, such as a closing marker or a reset, takes nothing from the answer.
        return undefined;
      } else if (this.#reader === 'done') {
        return this.#refusal ?? (await reading) ?? (this.#last?.final ? undefined : deny('stream_cut'));
      } else {
        await new Promise<void>((resolve) => (this.#onEvent = resolve));
      }
    }
  }

  /** Never rejects. Gives what stopped it before the end of the source. */
  async #read(source: AsyncIterable<Uint8Array>): Promise<Denial | undefined> {
    const { maxEvents } = this.#limits;
    let count = 0;
    try {
      for await (const events of sseEvents(this.#source.read(source, this.#limits), this.#parts)) {
        for (const raw of events) {
          if (count++ === maxEvents) return deny('stream_limit', `The stream has over maxEvents, ${maxEvents}`);
          while (!this.#hasRoom() && !this.#isStopped) await this.#room();
          if (this.#isStopped) return undefined;
          this.#start(raw);
        }
      }
      return undefined;
    } catch (error) {
      return denialOf(error);
    } finally {
      this.#reader = 'done';
      this.#onEvent?.();
    }
  }

  #start(raw: Buffer): void {
    const { quarantine, heldBytes } = this.#parts;
    const cost = raw.length + CALL_OVERHEAD_BYTES;
    const stored = quarantine(raw).catch(denialOf);
    const placed = this.#lastPlaced.then(async () => this.#place(await stored));
    const outcomes = placed.then((decisions) => Promise.all(decisions)).finally(() => (heldBytes.working -= cost));
    this.#lastPlaced = placed;
    this.#inFlight.push({ cost, outcomes });
    this.#inFlightBytes += cost;
    heldBytes.working += cost;
    this.#onEvent?.();
  }

  /** There is always room for one event. */
  #hasRoom(): boolean {
    const { gate, heldBytes } = this.#parts;
    const budget = gate.settings.max_queued_bytes;
    if (this.#inFlightBytes === 0) return true;
    return this.#inFlightBytes < budget * SHARE_OF_ONE && heldBytes.working < budget * SHARE_OF_ALL;
  }

  async #room(): Promise<void> {
    this.#reader = 'full';
    await new Promise<void>((resolve) => (this.#onRoom = resolve));
    this.#reader = 'reading';
  }

  /** An event that was refused might have been part of any artifact, so nothing after it is released. */
  #place(result: Result<Quarantined>): Promise<StreamOutcome>[] {
    if (isDenial(result)) {
      this.#stop(result);
      return [];
    }
    // Its items are read again when needed, rather than kept for as long as an artifact stays unfinished.
    const { head } = result;
    const { receipt, source } = result.held as Held;
    const held = { receipt, source: head.chunk === undefined ? source : { ...source, items: undefined } };
    const stored = { event: this.#events, head, held };
    if (this.#isStopped) {
      this.#stranded.push(stored);
      return [];
    }
    this.#events++;
    this.#last = head;
    const outcomes = this.#decider.add(stored);
    const refusal = this.#decider.checkHeldBytes();
    if (refusal !== undefined) this.#stop(refusal);
    return outcomes;
  }

  #stop(refusal?: Denial): void {
    this.#refusal ??= refusal;
    this.#isStopped = true;
    this.#source.stop('stream_cut', 'The stream was left');
    this.#onRoom?.();
  }
}
