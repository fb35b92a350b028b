import { hash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { Agent, type RequestOptions, request } from 'node:https';
import { checkServerIdentity, type SecureContextOptions } from 'node:tls';
import { deny } from '../../discovery/reasons.js';
import type { ApprovedRoute, RouteResolver } from '../../discovery/types.js';
import { DeniedError, refuse } from '../reasons.js';

export type ClientIdentity = Pick<SecureContextOptions, 'cert' | 'key' | 'pfx' | 'passphrase'>;

export interface Outgoing {
  readonly url: URL;
  readonly method: string;
  readonly headers: Record<string, string>;
  readonly body: string | undefined;
  readonly signal: AbortSignal | undefined;
}

/** Connects under discovery's rules for addresses and CAs, and only to the certificate that a decision covers. */
export class Transport {
  readonly #discovery: RouteResolver;
  readonly #identity: ClientIdentity;
  readonly #silenceMs: number;
  #pool: { readonly pin: string | null; readonly agent: Agent } | undefined;

  constructor(discovery: RouteResolver, identity: ClientIdentity, silenceMs: number) {
    this.#discovery = discovery;
    this.#identity = identity;
    this.#silenceMs = silenceMs;
  }

  async send(route: ApprovedRoute, { url, method, headers, body, signal }: Outgoing): Promise<IncomingMessage> {
    const agent = this.#agentFor(route.certificateSha256);
    try {
      const options: RequestOptions = { ...this.#discovery.connectOptions(url), method, headers, signal, agent };
      return await new Promise((resolve, reject) => {
        const call = request(url, options, resolve).on('error', reject);
        // Interim answers are no silence, so they could go on for ever.
        const deadline = setTimeout(() => call.destroy(), this.#silenceMs);
        // Without a listener for a 101, Node would close the call with neither an answer nor an error.
        call.on('upgrade', (_, socket) => {
          socket.destroy();
          reject(refuse('unexpected_answer'));
        });
        for (const event of ['response', 'close']) call.on(event, () => clearTimeout(deadline));
        call.setTimeout(this.#silenceMs, () => call.destroy()).end(body);
      });
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof DeniedError) throw error;
      // A TLS error quotes the names in the peer's certificate, so only its code is kept.
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'address_not_allowed') throw new DeniedError(deny(code));
      throw refuse('agent_unreachable', `The agent could not be reached (${code}).`);
    }
  }

  close(): void {
    this.#pool?.agent.destroy();
  }

  /** Node checks a certificate only in a full handshake, so sessions are not resumed and each pin has its own pool. */
  #agentFor(pin: string | null): Agent {
    if (this.#pool?.pin === pin) return this.#pool.agent;
    const agent = new Agent({
      ...this.#identity,
      keepAlive: true,
      // Idle connections close before the 5 s after which Node's servers close them, and so do those of an old pool.
      timeout: 4000,
      maxCachedSessions: 0,
      rejectUnauthorized: true,
      checkServerIdentity: (host, certificate) =>
        checkServerIdentity(host, certificate) ??
        (pin === null || hash('sha256', certificate.raw) === pin ? undefined : refuse('certificate_changed')),
    });
    this.#pool = { pin, agent };
    return agent;
  }
}
