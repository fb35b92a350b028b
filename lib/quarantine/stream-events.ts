import type { BodyKind } from '../a2a/body.js';
import { type Admitted, admitted } from './admitted.js';
import type { BodyHead } from './content/examine.js';
import type { Gate } from './gate.js';
import type { Pipeline } from './pipeline.js';
import { type Denial, deny, isDenial } from './reasons.js';
import type { Held } from './record.js';

export interface StreamDenial extends Denial {
  /** `error` when the stream itself failed. */
  readonly kind: BodyKind;
  readonly taskId: string | null;
  readonly artifactId: string | null;
  readonly final: boolean;
}

/** `event` counts from 0. An artifact has the number of its last chunk. */
export type StreamOutcome = (Admitted | StreamDenial) & { readonly event: number };

/** Over all the streams of one airlock. */
export interface HeldBytes {
  /** Of unfinished artifacts. */
  unfinished: number;
  /** Of events that are being stored or decided. */
  working: number;
}

export interface StreamStages {
  readonly pipeline: Pipeline;
  readonly gate: Gate;
  readonly heldBytes: HeldBytes;
}

export interface StoredEvent {
  readonly event: number;
  readonly head: BodyHead;
  readonly held: Held;
}

/** About what a waiting chunk's receipt takes. */
const CHUNK_OVERHEAD_BYTES = 1536;

const costOf = ({ held }: StoredEvent): number => held.source.raw.length + CHUNK_OVERHEAD_BYTES;

/** Decides the quarantined events of one stream, and holds an artifact's chunks until they can be decided as a whole. */
export class EventDecider {
  readonly #stages: StreamStages;
  readonly #signal: AbortSignal | undefined;
  readonly #unfinished = new Map<string, StoredEvent[]>();
  #heldBytes = 0;

  constructor(stages: StreamStages, signal: AbortSignal | undefined) {
    this.#stages = stages;
    this.#signal = signal;
  }

  /** Takes the next event, and gives the outcomes of all that it completes. */
  add(stored: StoredEvent): Promise<StreamOutcome>[] {
    const { chunk, final, taskId } = stored.head;
    if (chunk === undefined) {
      // Many servers never mark a last chunk.
      const completed = final ? this.takeUnfinished() : [];
      return [...completed, [stored]].map((events) => this.#decide(events));
    }
    const outcomes: Promise<StreamOutcome>[] = [];
    const key = `${taskId} ${chunk.artifactId}`;
    if (!chunk.append && this.#unfinished.has(key)) outcomes.push(this.#decide(this.#take(key)));
    if (!this.#unfinished.has(key)) this.#unfinished.set(key, []);
    this.#unfinished.get(key)?.push(stored);
    this.#hold(costOf(stored));
    if (chunk.last) outcomes.push(this.#decide(this.#take(key)));
    return outcomes;
  }

  /** A denial once the unfinished artifacts take too much memory. */
  checkHeldBytes(): Denial | undefined {
    const budget = this.#stages.gate.settings.max_queued_bytes;
    if (this.#heldBytes > budget / 2)
      return deny('stream_limit', 'Unfinished artifacts take over half of max_queued_bytes');
    return this.#heldBytes > 0 && this.#stages.heldBytes.unfinished > budget ? deny('overloaded') : undefined;
  }

  takeUnfinished(): StoredEvent[][] {
    return [...this.#unfinished.keys()].map((key) => this.#take(key));
  }

  #hold(bytes: number): void {
    this.#heldBytes += bytes;
    this.#stages.heldBytes.unfinished += bytes;
  }

  #take(key: string): StoredEvent[] {
    const chunks = this.#unfinished.get(key) ?? [];
    this.#unfinished.delete(key);
    for (const chunk of chunks) this.#hold(-costOf(chunk));
    return chunks;
  }

  /** The last event's record carries the verdict on them all, and the others are marked as merged into it. */
  async #decide(events: StoredEvent[]): Promise<StreamOutcome> {
    const { pipeline, gate } = this.#stages;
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
    const result = await gate.run(bytes, this.#signal, () =>
      earlier.length === 0 ? pipeline.decide(held) : pipeline.decide({ ...held, earlier }, merge),
    );
    if (!isDenial(result)) return { ...admitted(result, head, false), event };
    const { kind, taskId, final } = head;
    return { id: mergedInto, ...result, kind, taskId, artifactId: head.chunk?.artifactId ?? null, final, event };
  }

  /** If this fails too, the records expire, since nothing else promotes a stream's chunks. */
  async reject(events: StoredEvent[]): Promise<void> {
    if (events.length === 0) return;
    const { pipeline, gate } = this.#stages;
    await gate.run(0, undefined, () =>
      Promise.all(
        events.map(({ held }) =>
          pipeline.promoter().move({ record: held.receipt, state: 'REJECTED', reason: 'stream_cut' }),
        ),
      ),
    );
  }
}
