import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { LRUCache } from 'lru-cache';
import { essenceOf } from '../../a2a/part.js';
import { sseEvent } from '../../a2a/write.js';
import type { JsonValue } from '../../json/value.js';
import { ADMIT_READ, type Airlock } from '../../quarantine/airlock.js';
import type { Identity } from '../../quarantine/arguments.js';
import type { BodyHead } from '../../quarantine/content/examine.js';
import type { AdmitStreamOptions, StreamOutcome } from '../../quarantine/stream.js';
import { receiveBody } from '../body.js';
import { type Received, readReceived, screenIds } from '../read.js';
import { DeniedError, passed, refuse } from '../reasons.js';
import { workScopeOf } from '../scope.js';
import { isStreaming, mayAnswer, plainBody, sealedBody } from './answer.js';
import type { OwnRequest } from './question.js';

export interface SealerOptions {
  readonly airlock: Airlock;
  readonly tenant: string;
  /** The peer and our own agent, as the policy's peer pairs name them. Answers travel from source to target. */
  readonly source: string;
  readonly target: string;
  /** Without it, the work scope is derived from the tenant, the peer and the A2A context. */
  readonly workScope?: string;
  readonly streamLimits?: Pick<AdmitStreamOptions, 'maxEvents' | 'maxBytes' | 'timeoutMs'>;
}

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

/** Takes one peer's HTTP answers through the airlock, and gives them back sealed. */
export class AnswerSealer {
  readonly #options: SealerOptions;
  readonly #timeoutMs: number;
  /** A call may name a task without its context. */
  readonly #scopeOfTask = new LRUCache<string, string>({ max: 10_000 });

  constructor(options: SealerOptions, timeoutMs: number) {
    this.#options = options;
    this.#timeoutMs = timeoutMs;
  }

  async seal(own: OwnRequest, answer: IncomingMessage, signal: AbortSignal | undefined): Promise<Response> {
    const { statusCode = 0 } = answer;
    if (!isSuccess(answer) && (statusCode < 400 || statusCode > 599)) throw refuse('unexpected_answer');
    const isStream = isSuccess(answer) && essenceOf(answer.headers['content-type'] ?? '') === 'text/event-stream';
    if (isStream && isStreaming(own.operation)) return this.#sealStream(own, answer, signal);

    const { airlock } = this.#options;
    const { dialect } = own.writer;
    let received: Received;
    try {
      const bytes = await receiveBody(answer, { maxBytes: airlock.maxMessageBytes, timeoutMs: this.#timeoutMs });
      if (bytes.length === 0 && isSuccess(answer) && mayAnswer(own.operation, 'call')) {
        return jsonResponse(plainBody(own, {}), answer);
      }
      received = await readReceived(bytes, 'response', dialect);
    } catch (error) {
      if (error instanceof DeniedError) void airlock.countRefusal(this.#options.tenant, error.code);
      if (isSuccess(answer)) throw error;
      // A proxy's error page. Its status is all that a caller needs, to retry or to renew a token.
      answer.destroy();
      const draft = { rpcCode: -32603, httpStatus: statusCode, message: `HTTP ${statusCode}`, details: [] };
      return jsonResponse(own.writer.error(own.rpcId, draft), answer);
    }
    const { head } = received;
    if (!mayAnswer(own.operation, head.kind)) throw refuse('unexpected_answer');
    if (head.kind === 'call' || head.tasks?.length === 0) {
      screenIds(head.envelope.fields, 'answer');
      return jsonResponse(plainBody(own, head.envelope.fields), answer);
    }
    const identity = this.#identityFor(own);
    // Each answer to a request of ours is new, even if it repeats a message.
    const options = { dialect, direction: head.direction, deliveryId: randomUUID(), signal };
    const { id } = passed(await airlock[ADMIT_READ](received, identity, options));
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
    const { text } = passed(await this.#options.airlock.loadForContext(id, identity));
    if (head.taskId !== null && own.contextId !== undefined) this.#scopeOfTask.set(head.taskId, identity.workScope);
    return sealedBody(own, { id, head, text });
  }

  #identityFor({ contextId, taskId = '' }: OwnRequest): Identity {
    const { tenant, source, target } = this.#options;
    const known = this.#options.workScope ?? (contextId === undefined ? this.#scopeOfTask.get(taskId) : undefined);
    return { tenant, source, target, workScope: known ?? workScopeOf(tenant, source, contextId ?? taskId) };
  }
}
