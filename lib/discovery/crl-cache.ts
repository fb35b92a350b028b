import { LRUCache } from 'lru-cache';
import type { Fetched, Fetcher, FetchRequest } from './fetch/fetcher.js';
import { SingleFlight } from './single-flight.js';

interface Entry {
  readonly fetched: Fetched;
  /** It was fetched because the copy before it was refused. */
  readonly isRetry: boolean;
}

const MAX_CACHED_BYTES = 128 * 1024 * 1024;
// A decision ends when its CRL is due to be fetched again. One made in the last moments would be of no use.
const REUSABLE_SHARE_OF_REFRESH = 0.8;
// While a CA serves a bad CRL, every refused request would otherwise download it again.
const RETRY_INTERVAL_MS = 1000;

/** Downloaded CRLs, shared by all tenants and questions. */
export class CrlCache {
  readonly #fetcher: Fetcher;
  readonly #lifetimeMs: number;
  readonly #entries = new LRUCache<string, Entry>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ fetched }) => fetched.body?.bytes.length || 1,
  });
  readonly #downloads = new SingleFlight<Fetched>();

  constructor(fetcher: Fetcher, refreshMs: number) {
    this.#fetcher = fetcher;
    this.#lifetimeMs = refreshMs * REUSABLE_SHARE_OF_REFRESH;
  }

  cached(url: URL, isRetry: boolean): Fetched | undefined {
    const entry = this.#entries.get(url.href);
    if (entry === undefined || (isRetry && !entry.isRetry)) return undefined;
    const lifetime = isRetry ? Math.min(RETRY_INTERVAL_MS, this.#lifetimeMs) : this.#lifetimeMs;
    return Date.now() < entry.fetched.fetchedAt + lifetime ? entry.fetched : undefined;
  }

  download(request: FetchRequest, isRetry: boolean): Promise<Fetched> {
    const { href } = request.url;
    return this.#downloads.run(href, async () => {
      const fetched = await this.#fetcher.fetch(request);
      if (fetched.denial === null) this.#entries.set(href, { fetched, isRetry });
      return fetched;
    });
  }
}
