import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Envelope } from '../../a2a/envelope.js';
import type { BodyWriter } from '../../a2a/write.js';
import { Telemetry } from '../../evidence/telemetry.js';
import { AirlockError } from '../../json/error.js';
import type { Airlock } from '../../quarantine/airlock.js';
import { checkLimit, checkTimeout } from '../../quarantine/arguments.js';
import { receiveBody } from '../body.js';
import type { Received } from '../read.js';
import { type AnyDenial, DeniedError, deny, refuse } from '../reasons.js';
import { workScopeOf } from '../scope.js';
import { type Authenticate, authenticated } from './authenticate.js';
import { attachCall, type Caller, type GuardedCall } from './call.js';
import { type Delivery, deliverOnce } from './delivery.js';
import type { Execution } from './execution.js';
import { Executions, type InterruptedExecution } from './executions.js';
import { type Reply, refusalReply } from './reply.js';

export interface DoorOptions {
  readonly airlock: Airlock;
  /** Our agent, as the policy's peer pairs name it. */
  readonly target: string;
  readonly authenticate: Authenticate;
  /** The WWW-Authenticate header of a 401. Default `Bearer`. */
  readonly challenge?: string;
  /** For your log. A denial holds no peer text. */
  readonly onRefusal?: (denial: AnyDenial, caller: Caller | undefined) => void;
  /** Default 30 s. */
  readonly bodyTimeoutMs?: number;
  /** Of all the bodies that are arriving or being admitted. Default 256 MiB. */
  readonly maxBufferedBytes?: number;
  /** How long after a crash its executions count as interrupted. Default 15 s. */
  readonly leaseMs?: number;
}

/** One request on its way through. The writer and id are the best known so far, for the wording of a refusal. */
export interface Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  writer: BodyWriter;
  rpcId: Envelope['rpcId'];
  bufferedBytes: number;
  /** From then on the pipeline does the counting. */
  reachedPipeline: boolean;
}

const JSON_CONTENT_TYPE = /^application\/(?:a2a\+)?json\s*(?:;\s*charset="?utf-?8"?\s*)?;?$/i;
/** Closing on a peer that is still sending would lose it our answer, so its bytes are discarded for this long. */
const LINGER_MS = 5000;

/** Only our own errors are quoted, because a callback's might hold peer text. */
function denialFor(error: unknown): AnyDenial {
  if (error instanceof DeniedError) return error.denial;
  return deny('gateway_failed', error instanceof AirlockError ? `${error.code}: ${error.message}` : undefined);
}

/** What the gateway and the push receiver share, and all that the framework adapters see of either. */
export abstract class Door {
  protected readonly airlock: Airlock;
  protected readonly target: string;
  readonly #options: DoorOptions;
  readonly #executions: Executions;
  readonly #telemetry = new Telemetry();
  readonly #bodyTimeoutMs: number;
  #freeBytes: number;

  protected constructor(options: DoorOptions, startsAtOnce: boolean) {
    if (typeof options.authenticate !== 'function' || !options.target) {
      throw new AirlockError('invalid_options', 'A guard needs `target` and `authenticate(request)`');
    }
    this.airlock = options.airlock;
    this.target = options.target;
    this.#options = options;
    const leaseMs = checkTimeout('leaseMs', options.leaseMs ?? 15_000);
    this.#executions = new Executions(options.airlock.database('runtime'), leaseMs, startsAtOnce);
    this.#bodyTimeoutMs = checkTimeout('bodyTimeoutMs', options.bodyTimeoutMs ?? 30_000);
    this.#freeBytes = checkLimit('maxBufferedBytes', options.maxBufferedBytes ?? 256 << 20);
  }

  /** Gives the reply to send, or nothing if the request goes on to its handler, where `callOf` finds the call. */
  async receive(request: IncomingMessage, response: ServerResponse): Promise<Reply | undefined> {
    const writer = this.writerFor(request);
    const exchange: Exchange = { request, response, writer, rpcId: null, bufferedBytes: 0, reachedPipeline: false };
    const end = this.#telemetry.begin('receive');
    let caller: Caller | undefined;
    try {
      caller = await authenticated(this.#options.authenticate, request);
      const outcome = await this.pass(exchange, caller);
      end({ outcome: 'PASS' });
      if ('status' in outcome) return outcome;
      attachCall(request, outcome);
      return undefined;
    } catch (error) {
      const denial = denialFor(error);
      end(denial);
      return this.#refusal(denial, exchange, caller);
    } finally {
      this.#freeBytes += exchange.bufferedBytes;
    }
  }

  /** The messages of a tenant whose run began or was about to, and never ended well. Newest first. */
  interrupted(tenant: string, limit = 1000): Promise<InterruptedExecution[]> {
    return this.#executions.interrupted(tenant, limit);
  }

  /** Call it after the server has stopped, and before the airlock is closed. */
  close(): Promise<void> {
    return this.#executions.close();
  }

  protected abstract writerFor(request: IncomingMessage): BodyWriter;

  /** Throws DeniedError to refuse. */
  protected abstract pass(exchange: Exchange, caller: Caller): Promise<GuardedCall | Reply>;

  protected receiveJson(exchange: Exchange, maxBytes: number): Promise<Buffer> {
    const { headers } = exchange.request;
    const hasBody = headers['transfer-encoding'] !== undefined || Number(headers['content-length']) > 0;
    const isPlain = (headers['content-encoding'] ?? 'identity').toLowerCase() === 'identity';
    if (hasBody && !(isPlain && JSON_CONTENT_TYPE.test(headers['content-type'] ?? ''))) {
      throw refuse('content_type_not_supported');
    }
    const reserve = (length: number): boolean => {
      exchange.bufferedBytes += length;
      this.#freeBytes -= length;
      return this.#freeBytes >= 0;
    };
    return receiveBody(exchange.request, { maxBytes, timeoutMs: this.#bodyTimeoutMs, reserve });
  }

  /** Takes a body through the pipeline, in the work scope of its context. */
  protected async deliver(
    exchange: Exchange,
    { tenant, source, workScope }: Caller,
    received: Received,
    contextId: string | null,
  ): Promise<Delivery> {
    const { airlock, target } = this;
    const { response } = exchange;
    const scope = workScope ?? workScopeOf(tenant, source, contextId ?? received.head.taskId ?? '');
    const identity = { tenant, source, target, workScope: scope };
    const turn = { identity, contextId, isScopeKnown: workScope !== undefined || contextId !== null };
    exchange.reachedPipeline = true;
    const delivery = await deliverOnce(airlock, this.#executions, received, turn);
    if ('earlier' in delivery) return delivery;
    if (response.destroyed) {
      delivery.execution.end('released');
      throw refuse('body_incomplete');
    }
    response.on('close', () => this.afterResponse(delivery.execution, response));
    return delivery;
  }

  /** A handler's run ends with its response, even if the peer has not waited for that. */
  protected afterResponse(execution: Execution, response: ServerResponse): void {
    execution.watch(() => {
      // Were a refusal to count as done, a retry would be told that the message had been run.
      if (response.statusCode >= 300) return 'failed';
      return response.writableEnded ? 'done' : undefined;
    });
  }

  #refusal(denial: AnyDenial, exchange: Exchange, caller: Caller | undefined): Reply {
    const { request } = exchange;
    if (!request.complete && !request.destroyed) {
      setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
    }
    if (caller !== undefined && !exchange.reachedPipeline) void this.airlock.countRefusal(caller.tenant, denial.reason);
    // A log that throws or rejects must cost neither the peer its answer nor the process its life.
    new Promise((resolve) => resolve(this.#options.onRefusal?.(denial, caller))).catch(() => {});
    return refusalReply(denial, exchange.writer, exchange.rpcId, this.#options.challenge ?? 'Bearer');
  }
}
