import { LRUCache } from 'lru-cache';
import { Telemetry } from '../evidence/telemetry.js';
import { type Approvals, approve } from './approval.js';
import { type DiscoveryOptions, type DiscoveryOverrides, openParts, type Parts } from './config.js';
import type { Question } from './decide/decide.js';
import { Decider } from './decider.js';
import { TenantDocument } from './decision.js';
import { type Blob, blobOf } from './fetch/fetcher.js';
import { pinCertificate } from './fetch/pinned-certificate.js';
import { type CertificateInput, certificateBlocks } from './pki/certificate.js';
import { deny } from './reasons.js';
import { SingleFlight } from './single-flight.js';
import type {
  ApprovedCertificate,
  ApprovedName,
  ApprovedRoute,
  ClientCertificateChecker,
  DiscoveryCallOptions,
  DiscoveryDenial,
  EndpointConnectOptions,
  ResolveOptions,
  RouteResolver,
} from './types.js';
import { httpsUrl } from './url.js';

type Answer = Approvals[keyof Approvals] | DiscoveryDenial;

const MAX_CACHED_ANSWERS = 10_000;
const MAX_CHAIN_CACHE_BYTES = 32 * 1024 * 1024;

function isTenant(tenant: unknown): boolean {
  try {
    TenantDocument.check(tenant);
    return true;
  } catch {
    return false;
  }
}

/** Every spelling of a target gives one question, and so shares one fetch and one stored decision. */
function routeQuestion(target: unknown, bindings: unknown): (Question & { kind: 'route' }) | undefined {
  if (typeof target !== 'string' || !Array.isArray(bindings) || bindings.length === 0) return undefined;
  if (!bindings.every((binding) => typeof binding === 'string')) return undefined;
  return { kind: 'route', target: httpsUrl(target)?.href ?? target.toLowerCase(), bindings: [...bindings] };
}

/** A refused client that keeps knocking must not cost a path validation each time. Other faults can be mended. */
function isLasting({ kind }: Question, { reason }: DiscoveryDenial): boolean {
  return kind === 'client_certificate' && reason.startsWith('certificate_') && reason !== 'certificate_not_yet_valid';
}

function unlessAborted(flight: Promise<Answer>, signal: AbortSignal): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => resolve(deny('discovery_cancelled'));
    signal.addEventListener('abort', cancel, { once: true });
    flight.then(resolve, reject).finally(() => signal.removeEventListener('abort', cancel));
  });
}

/** Answers "who is the peer?" with signed, stored decisions, which it keeps in memory until they expire. */
export class Discovery implements RouteResolver, ClientCertificateChecker {
  readonly #parts: Parts;
  readonly #decider: Decider;
  readonly #answers = new LRUCache<string, { answer: Answer; expiresAt: number }>({ max: MAX_CACHED_ANSWERS });
  /** Chains that led to an anchor, by the digest of their leaf. */
  readonly #chains = new LRUCache<string, Blob[]>({
    maxSize: MAX_CHAIN_CACHE_BYTES,
    sizeCalculation: (chain) => chain.reduce((size, { bytes }) => size + bytes.length, 0),
  });
  readonly #flights = new SingleFlight<Answer>();
  readonly #telemetry = new Telemetry();
  #closing: Promise<void> | undefined;

  private constructor(parts: Parts) {
    this.#parts = parts;
    this.#decider = new Decider(parts);
  }

  /** Checks the policies, the signer and the database login. Throws an AirlockError that names what is wrong. */
  static open(options: DiscoveryOptions): Promise<Discovery>;
  static open(configPath: string, overrides?: DiscoveryOverrides): Promise<Discovery>;
  static async open(source: string | DiscoveryOptions, overrides: DiscoveryOverrides = {}): Promise<Discovery> {
    return new Discovery(await openParts(source, overrides));
  }

  /** Runs every check that the profile requires of this agent, and gives the one interface to call. */
  async resolve(nameOrCardUrl: string, options: ResolveOptions): Promise<ApprovedRoute | DiscoveryDenial> {
    const end = this.#telemetry.begin('resolve');
    const question = routeQuestion(nameOrCardUrl, options?.bindings);
    const answer = question ? await this.#ask(question, question, options) : deny('request_invalid');
    end(answer.outcome === 'PASS' ? { outcome: 'PASS', codes: answer.codes, id: answer.decision.id } : answer);
    return answer;
  }

  /** A route binds the call to its checked certificate too. A URL is for a pool that does so itself. */
  connectOptions(target: ApprovedRoute | URL): EndpointConnectOptions {
    if (target instanceof URL) return this.#parts.fetcher.connectOptions(target);
    const options = this.connectOptions(new URL(target.interface.url));
    return target.certificateSha256 === null ? options : { ...options, ...pinCertificate(target.certificateSha256) };
  }

  /** Gives the registry's verified record for any name. That is not yet leave to call the agent. */
  async resolveName(name: string, options: DiscoveryCallOptions): Promise<ApprovedName | DiscoveryDenial> {
    if (typeof name !== 'string') return deny('name_invalid');
    const target = name.toLowerCase();
    return this.#ask({ kind: 'name', target }, target, options);
  }

  /** Validates the path of a chain that a TLS client presented, and checks it against current CRLs. */
  async checkClientCertificate(
    certificates: CertificateInput,
    options: DiscoveryCallOptions,
  ): Promise<ApprovedCertificate | DiscoveryDenial> {
    let chain: Blob[];
    try {
      chain = certificateBlocks(certificates).map(blobOf);
    } catch {
      return deny('certificate_invalid');
    }
    // A resumed TLS session holds only the leaf. The rest is public, and is validated again whoever sent it.
    const leaf = chain[0]?.sha256 ?? '';
    if (chain.length === 1) chain = this.#chains.get(leaf) ?? chain;
    const digests = chain.map(({ sha256 }) => sha256);
    const answer = await this.#ask({ kind: 'client_certificate', chain }, digests, options);
    // A denial is stored only if its path was valid.
    if (chain.length > 1 && (answer.outcome === 'PASS' || answer.id !== undefined)) this.#chains.set(leaf, chain);
    return answer;
  }

  /** Waits for decisions under way. Closes the database only if it was opened from a URL. */
  close(): Promise<void> {
    this.#closing ??= this.#flights.settled().then(() => this.#parts.close());
    return this.#closing;
  }

  #ask<Asked extends Question>(
    question: Asked,
    identity: unknown,
    options: DiscoveryCallOptions,
  ): Promise<Approvals[Asked['kind']] | DiscoveryDenial>;
  async #ask(question: Question, identity: unknown, options: DiscoveryCallOptions): Promise<Answer> {
    if (!isTenant(options?.tenant)) return deny('request_invalid');
    const { tenant, signal } = options;
    if (signal && !(signal instanceof AbortSignal)) return deny('request_invalid', 'The signal is not an AbortSignal.');
    if (this.#closing !== undefined || signal?.aborted) return deny('discovery_cancelled');
    const key = JSON.stringify([question.kind, tenant, identity]);
    const cached = this.#answers.get(key);
    if (cached !== undefined && Date.now() < cached.expiresAt) return cached.answer;
    const flight = this.#flights.run(key, () => this.#answerAfresh(key, tenant, question));
    return signal ? unlessAborted(flight, signal) : flight;
  }

  async #answerAfresh(key: string, tenant: string, question: Question): Promise<Answer> {
    this.#answers.delete(key);
    const { result, expiresAt, decision } = await this.#decider.decide(tenant, question, key);
    if (decision === undefined) {
      const denial = Object.freeze(result);
      if (isLasting(question, denial)) this.#answers.set(key, { answer: denial, expiresAt });
      return denial;
    }
    if (Date.now() >= expiresAt) return Object.freeze(deny('decision_expired', undefined, decision.id));
    const answer = approve(result, { outcome: 'PASS', expiresAt, decision });
    this.#answers.set(key, { answer, expiresAt });
    return answer;
  }
}
