import { Denied } from '../denied.js';
import type { Blob, Fetched, FetchRequest } from '../fetch/fetcher.js';
import { checkRollback, type Mark } from '../mark.js';
import type { Trust } from '../trust.js';
import type { DiscoveryDenial } from '../types.js';

export const FETCH_ROLES = [
  'name_record',
  'card',
  'second_card',
  'endpoint',
  'crl',
  'record',
  'record_bundle',
  'manifest',
] as const;
type FetchRole = (typeof FETCH_ROLES)[number];

/** All that a decision learns from outside: the network and the database when live, the stored evidence in a replay. */
export interface Sources {
  fetch(role: FetchRole, request: FetchRequest): Promise<Fetched>;
  /** Raises the stored mark of the series if this one is higher, and returns what was stored before. */
  advance(mark: Mark): Promise<Mark | undefined>;
}

export interface FetchStep {
  readonly role: FetchRole;
  readonly url: string;
  readonly fetched: Fetched;
}

interface MarkStep {
  readonly mark: Mark;
  readonly previous: Mark | undefined;
}

type Download = Fetched & { readonly body: Blob };

/** The making of one decision. It notes every input that the checks use, and the earliest expiry among them. */
export class Inquiry {
  readonly trust: Trust;
  readonly now: number;
  readonly fetches: FetchStep[] = [];
  readonly marks: MarkStep[] = [];
  expiresAt: number;
  readonly #sources: Sources;

  constructor(trust: Trust, sources: Sources, now: number) {
    this.trust = trust;
    this.now = now;
    this.expiresAt = Math.min(now + trust.decisionMs, trust.notAfter);
    this.#sources = sources;
  }

  holdsUntil(time: number): void {
    this.expiresAt = Math.min(this.expiresAt, time);
  }

  async tryFetch(role: FetchRole, request: FetchRequest): Promise<Fetched | DiscoveryDenial> {
    const fetched = await this.#sources.fetch(role, request);
    this.fetches.push({ role, url: request.url.href, fetched });
    return fetched.denial ? { ...fetched.denial, detail: `Fetching ${role}: ${fetched.denial.detail}` } : fetched;
  }

  async fetch(role: FetchRole, request: FetchRequest): Promise<Fetched> {
    const fetched = await this.tryFetch(role, request);
    if ('outcome' in fetched) throw new Denied(fetched);
    return fetched;
  }

  async download(role: FetchRole, request: FetchRequest & Required<Pick<FetchRequest, 'limits'>>): Promise<Download> {
    return (await this.fetch(role, request)) as Download;
  }

  async refuseRollback(mark: Mark): Promise<void> {
    const previous = await this.#sources.advance(mark);
    this.marks.push({ mark, previous });
    const denial = checkRollback(mark, previous);
    if (denial) throw new Denied(denial);
  }
}
