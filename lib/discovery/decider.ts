import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Database } from '../database/database.js';
import { signBlob } from '../evidence/bundle.js';
import type { Signer } from '../evidence/keys.js';
import { AirlockError } from '../json/error.js';
import { buildDigest } from './build-digest.js';
import { CrlCache } from './crl-cache.js';
import { decide, type Findings, type Question } from './decide/decide.js';
import { Inquiry, type Sources } from './decide/inquiry.js';
import { DecisionDocument, describeDecision, inputsOf } from './decision.js';
import type { Fetcher } from './fetch/fetcher.js';
import { deny } from './reasons.js';
import { advanceMark, keepDecision } from './store.js';
import type { Trust } from './trust.js';
import type { DiscoveryDenial, SignedDecision } from './types.js';

export interface DeciderParts {
  readonly trust: Trust;
  readonly fetcher: Fetcher;
  readonly signer: Signer;
  readonly database: Database;
}

type Decided =
  | { readonly result: Findings; readonly expiresAt: number; readonly decision: SignedDecision }
  | { readonly result: DiscoveryDenial; readonly expiresAt: number; readonly decision?: undefined };

interface Attempt {
  readonly inquiry: Inquiry;
  readonly result: Findings | DiscoveryDenial;
  readonly usedCache: boolean;
}

// A peer that is down must not add a decision for every request.
const REPEATED_DENIAL_MS = 60_000;
const MAX_RECENT_DENIALS = 10_000;

/** Nobody may fill the database with denials of made-up certificates, or of names that the registry does not know. */
function isWorthKeeping({ kind }: Question, { fetches }: Inquiry): boolean {
  return fetches.some(({ fetched }) => kind !== 'name' || fetched.body !== null);
}

function faultOf(error: unknown): DiscoveryDenial {
  if (!(error instanceof AirlockError)) return deny('discovery_failed');
  if (error.code === 'signer_failed') return deny('decision_not_signed', error.message);
  const isStoreFault = error.code.startsWith('database_') || error.code === 'read_back_mismatch';
  return deny(isStoreFault ? 'discovery_store_failed' : 'discovery_failed', error.message);
}

/** Makes live decisions: fetches, checks, signs and stores. Nothing passes until it is stored. */
export class Decider {
  readonly #parts: DeciderParts;
  readonly #verifier: string = buildDigest();
  readonly #crls: CrlCache;
  /** The id of the stored decision, by question and reason. */
  readonly #recentDenials = new LRUCache<string, string>({ max: MAX_RECENT_DENIALS, ttl: REPEATED_DENIAL_MS });

  constructor(parts: DeciderParts) {
    this.#parts = parts;
    this.#crls = new CrlCache(parts.fetcher, parts.trust.revocation?.refreshMs ?? 0);
  }

  /** `key` is the same for the same question of the same tenant. Never rejects. */
  async decide(tenant: string, question: Question, key: string): Promise<Decided> {
    try {
      let attempt = await this.#attempt(tenant, question, false);
      // The cached CRL may have expired, or another process may have seen a newer one.
      if (attempt.usedCache && attempt.result.outcome !== 'PASS' && attempt.result.reason.startsWith('crl_')) {
        attempt = await this.#attempt(tenant, question, true);
      }
      const { result, inquiry } = attempt;
      const { expiresAt } = inquiry;
      if (result.outcome === 'PASS')
        return { result, expiresAt, decision: await this.#record(tenant, question, attempt) };
      if (!isWorthKeeping(question, inquiry)) return { result, expiresAt };
      const denialKey = key + result.reason;
      const id = this.#recentDenials.get(denialKey) ?? (await this.#record(tenant, question, attempt)).id;
      this.#recentDenials.set(denialKey, id, { noUpdateTTL: true });
      return { result: { ...result, id }, expiresAt };
    } catch (error) {
      return { result: faultOf(error), expiresAt: 0 };
    }
  }

  async #attempt(tenant: string, question: Question, isRetry: boolean): Promise<Attempt> {
    const { trust, fetcher, database } = this.#parts;
    let usedCache = false;
    const sources: Sources = {
      advance: (mark) => advanceMark(database, tenant, mark),
      fetch: async (role, request) => {
        if (role !== 'crl') return fetcher.fetch(request);
        const cached = this.#crls.cached(request.url, isRetry);
        usedCache ||= cached !== undefined;
        return cached ?? this.#crls.download(request, isRetry);
      },
    };
    const inquiry = new Inquiry(trust, sources, Date.now());
    const result = await decide(inquiry, question);
    return { inquiry, result, usedCache };
  }

  async #record(tenant: string, question: Question, { inquiry, result }: Attempt): Promise<SignedDecision> {
    const id = randomUUID();
    const header = { decision_id: id, tenant_id: tenant, verifier_sha256: this.#verifier };
    const decision = describeDecision(header, question, inquiry, result);
    const payload = DecisionDocument.write(decision);
    const bundle = await signBlob(payload, this.#parts.signer);
    await keepDecision(this.#parts.database, { decision, payload, bundle, inputs: inputsOf(question, inquiry) });
    return Object.freeze({ id, payload: `${payload}`, bundle: `${bundle}` });
  }
}
