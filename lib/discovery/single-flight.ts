/** Callers who ask for the same key at the same time share one run. */
export class SingleFlight<Result> {
  readonly #running = new Map<string, Promise<Result>>();

  run(key: string, work: () => Promise<Result>): Promise<Result> {
    let flight = this.#running.get(key);
    if (flight === undefined) {
      flight = work().finally(() => this.#running.delete(key));
      this.#running.set(key, flight);
    }
    return flight;
  }

  async settled(): Promise<void> {
    await Promise.allSettled(this.#running.values());
  }
}
