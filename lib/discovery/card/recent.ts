/** An agent serves one card, or a few during a rollout. */
const CARDS_PER_ROUTE = 4;

/** The last few things approved on one route. So few are quicker to scan than to hash. */
export class Recent<Item> {
  readonly #items: Item[] = [];
  #oldest = 0;

  find(matches: (item: Item) => boolean): Item | undefined {
    return this.#items.find(matches);
  }

  add(item: Item): void {
    this.#items[this.#oldest] = item;
    this.#oldest = (this.#oldest + 1) % CARDS_PER_ROUTE;
  }
}
