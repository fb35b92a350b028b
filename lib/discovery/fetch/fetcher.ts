import { once } from 'node:events';
import type * as Tls from 'node:tls';
import { AirlockError, sha256 } from '../../json/index.js';
import { requireLazily } from '../../json/package-root.js';
import { Denied } from '../denied.js';
import { deny } from '../reasons.js';
import type { DiscoveryDenial, EndpointConnectOptions } from '../types.js';
import { connect } from './connect.js';
import { type DownloadLimits, download } from './download.js';
import { type AddressRules, guardedLookup } from './lookup.js';
import { peerCertificates } from './peer-certificates.js';

export interface FetcherOptions extends AddressRules {
  readonly timeoutMs: number;
  /** PEM. Without them, Node's own roots. */
  readonly trustAnchors?: readonly string[] | undefined;
  readonly clientCertificate?: Pick<Tls.SecureContextOptions, 'cert' | 'key' | 'passphrase'> | undefined;
}

export interface FetchRequest {
  readonly url: URL;
  /** Without limits nothing is requested: the handshake alone shows the certificates, which the caller validates. */
  readonly limits?: DownloadLimits;
  /** An address to use only if the host has no other. */
  readonly avoid?: string | undefined;
}

export interface Blob {
  readonly bytes: Buffer;
  readonly sha256: string;
}

/** What a fetch found, and how far it got if it failed. */
export interface Fetched {
  /** Epoch milliseconds at its start. */
  readonly fetchedAt: number;
  readonly address: string | null;
  readonly certificates: readonly Blob[];
  readonly body: Blob | null;
  readonly denial: DiscoveryDenial | null;
}

type Progress = { -readonly [Key in keyof Fetched]: Fetched[Key] };

export function blobOf(bytes: Buffer): Blob {
  return { bytes, sha256: sha256(bytes) };
}

function denialFor(error: unknown): DiscoveryDenial {
  if (error instanceof Denied) return error.denial;
  // The message may quote the peer. The code is one of Node's constants.
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === 'address_not_allowed') return deny(code);
  const denial = deny('fetch_failed');
  return /^[A-Z0-9_]{1,64}$/.test(code ?? '') ? { ...denial, detail: `${denial.detail} Cause: ${code}.` } : denial;
}

function refuseClientCertificate(): never {
  throw new AirlockError(
    'invalid_key',
    'clientCertificate needs a PEM `cert`, its `key`, and `passphrase` if it has one',
  );
}

/** Fetches from allowed addresses only, over a new connection each time, within one deadline from lookup to last byte. */
export class Fetcher {
  readonly #options: FetcherOptions;
  readonly #secureContext: Tls.SecureContext;

  constructor(options: FetcherOptions) {
    this.#options = options;
    const ca = options.trustAnchors && [...options.trustAnchors];
    const tls: typeof Tls = requireLazily('node:tls');
    const { cert, key, passphrase } = options.clientCertificate ?? {};
    if (options.clientCertificate && !(cert && key)) refuseClientCertificate();
    try {
      this.#secureContext = tls.createSecureContext({ cert, key, passphrase, ca, minVersion: 'TLSv1.2' });
    } catch {
      refuseClientCertificate();
    }
  }

  connectOptions(url: URL): EndpointConnectOptions {
    const { trustAnchors } = this.#options;
    const lookup = guardedLookup(url, this.#options);
    return { ca: trustAnchors && [...trustAnchors], minVersion: 'TLSv1.2', rejectUnauthorized: true, lookup };
  }

  /** Never rejects. */
  async fetch(request: FetchRequest): Promise<Fetched> {
    const progress: Progress = { fetchedAt: Date.now(), address: null, certificates: [], body: null, denial: null };
    const finished = new AbortController();
    const timer = setTimeout(() => finished.abort(), this.#options.timeoutMs);
    try {
      // A race, so that the deadline holds whichever step is stuck.
      await Promise.race([once(finished.signal, 'abort'), this.#run(request, progress, finished.signal)]);
      return finished.signal.aborted ? { ...progress, body: null, denial: deny('fetch_timeout') } : progress;
    } catch (error) {
      return { ...progress, denial: finished.signal.aborted ? deny('fetch_timeout') : denialFor(error) };
    } finally {
      clearTimeout(timer);
      finished.abort();
    }
  }

  async #run({ url, limits, avoid }: FetchRequest, progress: Progress, signal: AbortSignal): Promise<void> {
    const lookup = guardedLookup(url, this.#options, avoid);
    const rejectUnauthorized = limits !== undefined;
    const socket = await connect(url, { lookup, secureContext: this.#secureContext, rejectUnauthorized }, signal);
    progress.address = socket.remoteAddress ?? null;
    if (url.protocol === 'https:') progress.certificates = peerCertificates(socket as Tls.TLSSocket).map(blobOf);
    if (limits !== undefined) progress.body = blobOf(await download(socket, url, limits));
  }
}
