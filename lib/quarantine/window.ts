import { LARGE_BYTES } from './content/source.js';

/**
 * Lets only so many bytes between the first stage and the last. A message in there takes about ten times its size, so
 * the rest wait outside, in their order, as bare bytes. Large messages pass freely, since each stage limits those.
 */
export class Window {
  readonly #capacity: number;
  readonly #waiting: { readonly bytes: number; readonly admit: () => void }[] = [];
  #bytes = 0;

  constructor(capacity: number) {
    this.#capacity = Math.max(capacity, LARGE_BYTES);
  }

  /** Gives a promise only if the message has to wait. */
  enter(bytes: number): Promise<void> | undefined {
    if (bytes >= LARGE_BYTES) return undefined;
    if (this.#waiting.length > 0 || this.#bytes + bytes > this.#capacity) {
      return new Promise((admit) => this.#waiting.push({ bytes, admit }));
    }
    this.#bytes += bytes;
    return undefined;
  }

  leave(bytes: number): void {
    if (bytes >= LARGE_BYTES) return;
    this.#bytes -= bytes;
    for (let next = this.#waiting[0]; next && this.#bytes + next.bytes <= this.#capacity; next = this.#waiting[0]) {
      this.#waiting.shift();
      this.#bytes += next.bytes;
      next.admit();
    }
  }
}
