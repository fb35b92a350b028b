export interface BatchLimits {
  readonly maxItems: number;
  /** An item larger than this goes alone. */
  readonly maxBytes?: number;
  /** How many full batches may run at once. Default 8. */
  readonly maxLanes?: number;
}

interface Waiting<In, Out> {
  readonly item: In;
  readonly bytes: number;
  readonly resolve: (result: Out) => void;
  readonly reject: (error: unknown) => void;
}

const itemOf = <In>({ item }: Waiting<In, never>): In => item;

/** Two keep this process and the server busy together. More would only make each batch smaller. */
const EAGER_LANES = 2;

/** Groups the calls that are already waiting into one run. Nothing ever waits for a timer. */
export class Batcher<In, Out> {
  readonly #run: (items: In[]) => Promise<Out[]>;
  readonly #maxItems: number;
  readonly #maxBytes: number;
  readonly #maxLanes: number;
  readonly #waiting: Waiting<In, Out>[] = [];
  readonly #running = new Set<Promise<void>>();
  #waitingBytes = 0;
  #scheduled = false;

  /** `run` gives one result for each item, in order. If it throws, every call of that batch rejects. */
  constructor(run: (items: In[]) => Promise<Out[]>, limits: BatchLimits) {
    this.#run = run;
    this.#maxItems = limits.maxItems;
    this.#maxBytes = limits.maxBytes ?? Number.POSITIVE_INFINITY;
    this.#maxLanes = limits.maxLanes ?? 8;
  }

  add(item: In, bytes = 0): Promise<Out> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, bytes, resolve, reject });
      this.#waitingBytes += bytes;
      this.#schedule();
    });
  }

  /** Resolves once nothing waits or runs. */
  async drain(): Promise<void> {
    while (this.#scheduled || this.#running.size > 0) {
      await Promise.all([...this.#running, new Promise(setImmediate)]);
    }
  }

  #mayStart(): boolean {
    const full = this.#waiting.length >= this.#maxItems || this.#waitingBytes >= this.#maxBytes;
    return this.#waiting.length > 0 && this.#running.size < (full ? this.#maxLanes : EAGER_LANES);
  }

  /** One batch starts per turn of the event loop, after all that this turn has read has joined it. */
  #schedule(): void {
    if (this.#scheduled || !this.#mayStart()) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      const running = this.#settle(this.#take()).then(() => {
        this.#running.delete(running);
        this.#schedule();
      });
      this.#running.add(running);
      this.#schedule();
    });
  }

  #take(): Waiting<In, Out>[] {
    let count = 0;
    let bytes = 0;
    for (const next of this.#waiting) {
      if (count === this.#maxItems || (count > 0 && bytes + next.bytes > this.#maxBytes)) break;
      count++;
      bytes += next.bytes;
    }
    this.#waitingBytes -= bytes;
    return this.#waiting.splice(0, count);
  }

  async #settle(batch: Waiting<In, Out>[]): Promise<void> {
    try {
      const results = await this.#run(batch.map(itemOf));
      let next = 0;
      for (const waiting of batch) waiting.resolve(results[next++] as Out);
    } catch (error) {
      for (const waiting of batch) waiting.reject(error);
    }
  }
}
