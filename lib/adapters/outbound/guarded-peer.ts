import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import {
  type AgentCardResolver,
  type Client,
  ClientFactory,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client';
import { LRUCache } from 'lru-cache';
import { essenceOf } from '../../a2a/part.js';
import { sseEvent } from '../../a2a/write.js';
import type { ContentSource } from '../../boundary/content.js';
import type { ApprovedRoute, RouteResolver } from '../../discovery/types.js';
import { Telemetry } from '../../evidence/telemetry.js';
import type { JsonValue } from '../../json/value.js';
import type { Airlock } from '../../quarantine/airlock.js';
import type { Identity } from '../../quarantine/arguments.js';
import type { BodyHead } from '../../quarantine/content/examine.js';
import type { AdmitStreamOptions, StreamOutcome } from '../../quarantine/stream.js';
import { type Head, headOf, receiveBody, screenIds } from '../body.js';
import { DeniedError, passed, refuse } from '../reasons.js';
import { firstContextId, workScopeOf } from '../scope.js';
import { isStreaming, mayAnswer, plainBody, sealedBody } from './answer.js';
import { cardForClient } from './card.js';
import { type OwnRequest, readOwnRequest } from './question.js';
import { type ClientIdentity, Transport } from './transport.js';

export interface GuardedPeerOptions {
  readonly airlock: Airlock;
  readonly discovery: RouteResolver;
  readonly tenant: string;
  /** The peer's registered name or card URL. */
  readonly agent: string;
  /** The peer and our own agent, as the policy's peer pairs name them. Answers travel from source to target. */
  readonly source: string;
  readonly target: string;
  /** Without it, the work scope is derived from the tenant, the peer and the A2A context. */
  readonly workScope?: string;
  /** Default: JSONRPC and HTTP+JSON. */
  readonly bindings?: readonly ('JSONRPC' | 'HTTP+JSON')[];
  /** Added to every request, for credentials. */
  readonly headers?: Readonly<Record<string, string>>;
  /** Our certificate, for a peer that asks for mutual TLS. */
  readonly identity?: ClientIdentity;
  /** How long the peer may send nothing, and how long its headers or an unstreamed body may take. Default 5 minutes. */
  readonly timeoutMs?: number;
  readonly streamLimits?: Pick<AdmitStreamOptions, 'maxEvents' | 'maxBytes' | 'timeoutMs'>;
}

/** These belong to the connection, and a Host of the caller's choosing would change whom TLS verifies. */
const OWN_HEADERS = ['host', 'content-length', 'transfer-encoding', 'connection', 'accept-encoding'];

/** Of the peer's status line and headers, only numbers are kept. */
function jsonResponse(body: JsonValue, source: IncomingMessage): Response {
  const retryAfter = source.headers['retry-after'] ?? '';
  const headers = {
    'content-type': 'application/json',
    ...(/^\d{1,6}$/.test(retryAfter) && { 'retry-after': retryAfter }),
  };
  return new Response(JSON.stringify(body), {
    status: isSuccess(source) ? 200 : (source.statusCode as number),
    headers,
  });
}

function isBlankChunk(outcome: StreamOutcome): boolean {
  return outcome.outcome !== 'PASS' && outcome.kind === 'artifact-update' && outcome.reason === 'empty_projection';
}

function isSuccess({ statusCode = 0 }: IncomingMessage): boolean {
  return statusCode < 300;
}

/** One peer agent, as the SDK's client reaches it. Whatever is refused is thrown as a DeniedError. */
export class GuardedPeer {
  readonly #options: GuardedPeerOptions;
  readonly #timeoutMs: number;
  readonly #transport: Transport;
  readonly #telemetry = new Telemetry();
  /** A call may name a task without its context. */
  readonly #scopeOfTask = new LRUCache<string, string>({ max: 10_000 });

  constructor(options: GuardedPeerOptions) {
    this.#options = options;
    this.#timeoutMs = options.timeoutMs ?? 300_000;
    this.#transport = new Transport(options.discovery, options.identity ?? {}, this.#timeoutMs);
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
      return await this.#seal(own, answer, signal);
    } catch (error) {
      answer.destroy();
      signal?.throwIfAborted();
      throw error;
    }
  }

  async #seal(own: OwnRequest, answer: IncomingMessage, signal: AbortSignal | undefined): Promise<Response> {
    const { statusCode = 0 } = answer;
    if (!isSuccess(answer) && (statusCode < 400 || statusCode > 599)) throw refuse('unexpected_answer');
    const isStream = isSuccess(answer) && essenceOf(answer.headers['content-type'] ?? '') === 'text/event-stream';
    if (isStream && isStreaming(own.operation)) return this.#sealStream(own, answer, signal);

    const { airlock } = this.#options;
    const options = { dialect: own.writer.dialect, direction: 'response' } as const;
    const maxBytes = airlock.maxMessageBytes;
    let bytes: Buffer;
    let head: Head;
    try {
      bytes = await receiveBody(answer, { maxBytes, timeoutMs: this.#timeoutMs });
      if (bytes.length === 0 && isSuccess(answer) && mayAnswer(own.operation, 'call')) {
        return jsonResponse(plainBody(own, {}), answer);
      }
      head = await headOf(bytes, { ...options, maxBytes });
    } catch (error) {
      if (error instanceof DeniedError) void airlock.countRefusal(this.#options.tenant, error.code);
      if (isSuccess(answer)) throw error;
      // A proxy's error page. Its status is all that a caller needs, to retry or to renew a token.
      answer.destroy();
      const draft = { rpcCode: -32603, httpStatus: statusCode, message: `HTTP ${statusCode}`, details: [] };
      return jsonResponse(own.writer.error(own.rpcId, draft), answer);
    }
    if (!mayAnswer(own.operation, head.kind)) throw refuse('unexpected_answer');
    if (head.kind === 'call' || head.tasks?.length === 0) {
      screenIds(head.envelope.fields);
      return jsonResponse(plainBody(own, head.envelope.fields), answer);
    }
    const identity = this.#identityFor(own);
    // Each answer to a request of ours is new, even if it repeats a message.
    const { id } = passed(await airlock.admit(bytes, identity, { ...options, deliveryId: randomUUID(), signal }));
    return jsonResponse(await this.#load(own, identity, id, head), answer);
  }

  #sealStream(own: OwnRequest, answer: IncomingMessage, signal: AbortSignal | undefined): Response {
    const identity = this.#identityFor(own);
    const options = { ...this.#options.streamLimits, dialect: own.writer.dialect, signal };
    const outcomes = this.#options.airlock.admitStream(answer, identity, options);
    const stop = async (): Promise<void> => {
      answer.destroy();
      await outcomes.return(undefined);
    };
    const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      try {
        let next = await outcomes.next();
        while (!next.done && isBlankChunk(next.value)) next = await outcomes.next();
        if (next.done) return controller.close();
        const { id, head } = passed(next.value);
        if (!mayAnswer(own.operation, head.kind)) throw refuse('unexpected_answer');
        controller.enqueue(Buffer.from(sseEvent(await this.#load(own, identity, id, head), head.kind === 'error')));
      } catch (error) {
        await stop();
        throw signal?.aborted ? signal.reason : error;
      }
    };
    // With no queue, a fragment is loaded only when the client reads, and an error cannot discard one.
    const events = new ReadableStream({ pull, cancel: stop }, { highWaterMark: 0 });
    return new Response(events, { headers: { 'content-type': 'text/event-stream' } });
  }

  async #load(own: OwnRequest, identity: Identity, id: string, head: BodyHead): Promise<JsonValue> {
    const { tenant, target, workScope } = identity;
    const { text } = passed(await this.#options.airlock.loadForContext(id, { tenant, target, workScope }));
    if (head.taskId !== null && own.contextId !== undefined) this.#scopeOfTask.set(head.taskId, workScope);
    return sealedBody(own, { id, head, text });
  }

  #identityFor({ contextId, taskId = '' }: OwnRequest): Identity {
    const { tenant, source, target } = this.#options;
    const known = this.#options.workScope ?? (contextId === undefined ? this.#scopeOfTask.get(taskId) : undefined);
    return { tenant, source, target, workScope: known ?? workScopeOf(tenant, source, contextId ?? taskId) };
  }
}
