import {
  type AgentCardResolver,
  type Client,
  ClientFactory,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client';
import type { ContentSource } from '../../boundary/content.js';
import type { ApprovedRoute, RouteResolver } from '../../discovery/types.js';
import { Telemetry } from '../../evidence/telemetry.js';
import { checkTimeout } from '../../quarantine/arguments.js';
import { DeniedError, passed, refuse } from '../reasons.js';
import { firstContextId } from '../scope.js';
import { cardForClient } from './card.js';
import { readOwnRequest } from './question.js';
import { AnswerSealer, type SealerOptions } from './sealer.js';
import { type ClientIdentity, Transport } from './transport.js';

export interface GuardedPeerOptions extends SealerOptions {
  readonly discovery: RouteResolver;
  /** The peer's registered name or card URL. */
  readonly agent: string;
  /** Default: JSONRPC and HTTP+JSON. */
  readonly bindings?: readonly ('JSONRPC' | 'HTTP+JSON')[];
  /** Added to every request, for credentials. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Our certificate, for a peer that asks for mutual TLS. */
  readonly identity?: ClientIdentity;
  /** How long the peer may send nothing, and how long its headers or an unstreamed body may take. Default 5 minutes. */
  readonly timeoutMs?: number;
}

/** These belong to the connection, and a Host of the caller's choosing would change whom TLS verifies. */
const OWN_HEADERS = ['host', 'content-length', 'transfer-encoding', 'connection', 'accept-encoding'];

/** One peer agent, as the SDK's client reaches it. Whatever is refused is thrown as a DeniedError. */
export class GuardedPeer {
  readonly #options: GuardedPeerOptions;
  readonly #sealer: AnswerSealer;
  readonly #transport: Transport;
  readonly #telemetry = new Telemetry();

  constructor(options: GuardedPeerOptions) {
    this.#options = options;
    const timeoutMs = checkTimeout('timeoutMs', options.timeoutMs ?? 300_000);
    this.#sealer = new AnswerSealer(options, timeoutMs);
    this.#transport = new Transport(options.discovery, options.identity ?? {}, timeoutMs);
  }

  readonly cardResolver: AgentCardResolver = {
    resolve: async (baseUrl) => {
      const route = await this.route();
      const { agent, source } = this.#options;
      const isSameHost = URL.canParse(baseUrl) && new URL(baseUrl).origin === new URL(route.route.card_url).origin;
      if (baseUrl !== agent && !isSameHost) throw refuse('endpoint_not_approved');
      return cardForClient(source, route);
    },
  };

  readonly fetchImpl: typeof fetch = async (input, init) => {
    const end = this.#telemetry.begin('call_peer');
    try {
      const response = await this.#call(
        new Request(input, init),
        init?.signal ?? (input instanceof Request ? input.signal : undefined),
      );
      end({ outcome: 'PASS' });
      return response;
    } catch (error) {
      end(error instanceof DeniedError ? error.denial : { outcome: 'ERROR' });
      throw error;
    }
  };

  /** The current route decision, with the verified card. */
  async route(signal?: AbortSignal): Promise<ApprovedRoute> {
    const { discovery, agent, tenant, bindings = ['JSONRPC', 'HTTP+JSON'] } = this.#options;
    const route = passed(await discovery.resolve(agent, { tenant, bindings, signal }));
    if (route.authentication === 'unknown') throw refuse('authentication_unknown');
    return route;
  }

  /** The SDK's client, made with `cardResolver` and `fetchImpl`, for either version. */
  createClient(): Promise<Client> {
    const options = { fetchImpl: this.fetchImpl, legacyCompat: { enabled: true } };
    const transports = [new JsonRpcTransportFactory(options), new RestTransportFactory(options)];
    return new ClientFactory({ transports, cardResolver: this.cardResolver }).createFromUrl(this.#options.agent);
  }

  /** Lets `PeerBoundary.permitted` gate an action on what this peer said. */
  source(): ContentSource {
    const { source: peer, tenant, agent: card } = this.#options;
    return { trust: 'peer_untrusted', peer, tenant, card, skill: undefined };
  }

  /** Closes the connections to the peer. */
  close(): void {
    this.#transport.close();
  }

  async #call(request: Request, signal: AbortSignal | undefined): Promise<Response> {
    const { method } = request;
    const url = new URL(request.url);
    const headers = new Headers(this.#options.headers);
    for (const [name, value] of request.headers) headers.set(name, value);
    for (const name of OWN_HEADERS) headers.delete(name);
    const body = request.body === null ? undefined : await request.text();

    const { tenant, source, target } = this.#options;
    const route = await this.route(signal);
    const own = readOwnRequest(route.interface, { url, method, body }, (id) =>
      firstContextId(tenant, target, source, id),
    );
    const outgoing = { url, method, headers: Object.fromEntries(headers), body: own.body, signal };
    const answer = await this.#transport.send(route, outgoing);
    try {
      return await this.#sealer.seal(own, answer, signal);
    } catch (error) {
      answer.destroy();
      signal?.throwIfAborted();
      throw error;
    }
  }
}
