import type { IncomingMessage } from 'node:http';
import type { WireDialect } from '../../a2a/body.js';
import { keepParameters } from '../../a2a/envelope.js';
import { isWireId } from '../../a2a/fields.js';
import { A2A_KEYS } from '../../a2a/keys.js';
import { carriesMessage, METHODS, type Operation } from '../../a2a/vocabulary.js';
import { type BodyWriter, WRITERS, writerOf } from '../../a2a/write.js';
import { parse } from '../../json/parse.js';
import { isJsonObject, type JsonObject } from '../../json/value.js';
import { type Received, readReceived, screenIds } from '../read.js';
import { DeniedError, deny, malformed, refuse } from '../reasons.js';
import { firstContextId } from '../scope.js';
import type { Caller, GuardedCall } from './call.js';
import type { Delivery } from './delivery.js';
import { Door, type DoorOptions, type Exchange } from './door.js';
import { type Reply, resultReply } from './reply.js';
import { checkedUrl, routeOf, versionOf } from './request-line.js';

export interface GatewayOptions extends DoorOptions {
  /** Where a peer may ask us to push: exact URLs, or your own test. By default, nowhere. */
  readonly pushUrls?: readonly string[] | ((url: URL, caller: Caller) => boolean);
  /** The values of `acceptedOutputModes` that are passed on. Any other would be the peer's own words. */
  readonly outputModes?: readonly string[];
  /** The context of a caller's task, for a message that names the task alone. Nothing means no such task. */
  readonly contextOfTask?: (taskId: string, caller: Caller) => Promise<string | undefined> | string | undefined;
}

const OUTPUT_MODES = [
  'text/plain',
  'text/markdown',
  'text/csv',
  'text/html',
  'application/json',
  'application/pdf',
  'image/png',
  'image/jpeg',
];
/** For an HTTP+JSON body that carries no message. */
const MAX_CALL_BYTES = 64 << 10;

function checked<Value>(check: () => Value): Value {
  try {
    return check();
  } catch (error) {
    throw malformed(error);
  }
}

/** For the refusal of a body that is not A2A. It is not worth holding up the event loop for a large one. */
function glanceAt(bytes: Buffer): JsonObject {
  try {
    const body = parse(bytes, { maxBytes: MAX_CALL_BYTES });
    return isJsonObject(body) ? body : {};
  } catch {
    return {};
  }
}

/** Stands in front of an A2A server, for both versions and both bindings. */
export class Gateway extends Door {
  readonly #allowsPush: (url: URL, caller: Caller) => boolean;
  readonly #outputModes: readonly string[];
  readonly #contextOfTask: GatewayOptions['contextOfTask'];

  constructor(options: GatewayOptions, startsAtOnce = true) {
    super(options, startsAtOnce);
    const { pushUrls = [] } = options;
    const listed = new Set(typeof pushUrls === 'function' ? [] : pushUrls.map((url) => new URL(url).href));
    this.#allowsPush = typeof pushUrls === 'function' ? pushUrls : (url) => listed.has(url.href);
    this.#outputModes = options.outputModes ?? OUTPUT_MODES;
    this.#contextOfTask = options.contextOfTask;
  }

  protected writerFor(request: IncomingMessage): BodyWriter {
    const version = versionOf(request);
    const isRpc = request.method === 'POST' && routeOf(request) === undefined;
    return writerOf(version === null ? '1.0' : (version ?? '0.3'), isRpc);
  }

  protected async pass(exchange: Exchange, caller: Caller): Promise<GuardedCall | Reply> {
    const { request } = exchange;
    const version = versionOf(request);
    if (version === null) throw refuse('version_not_supported');
    const { isRpc } = exchange.writer;
    const route = isRpc ? undefined : routeOf(request);
    if (!isRpc && route === undefined) throw refuse('unknown_route');
    // The SDK reads only the header, and takes a patch number for another version.
    if (version !== undefined) request.headers['a2a-version'] = version;
    request.url = checked(() => checkedUrl(request.url ?? ''));
    if (route !== undefined && !carriesMessage(route)) {
      const bytes = await this.receiveJson(exchange, MAX_CALL_BYTES);
      const parameters = checked(() =>
        keepParameters(bytes.length === 0 ? null : parse(bytes, { declaredKeys: A2A_KEYS }), ''),
      );
      return this.#passCall(exchange, caller, route, parameters, parameters);
    }

    const bytes = await this.receiveJson(exchange, this.airlock.maxMessageBytes);
    const received = await readReceived(bytes, 'request').catch((error) => {
      const { id, method } = glanceAt(bytes);
      if (Number.isSafeInteger(id) || isWireId(id)) exchange.rpcId = id as number | string;
      throw isRpc && typeof method === 'string' && !METHODS.has(method) ? refuse('unknown_route') : error;
    });
    const { head } = received;
    const { envelope, dialect } = head;
    exchange.rpcId = envelope.rpcId;
    if (isRpc ? !dialect.endsWith('jsonrpc') : !dialect.endsWith('rest') || head.kind !== 'message') {
      throw refuse('call_invalid', `The body is not ${isRpc ? 'a JSON-RPC request' : 'a request to send a message'}.`);
    }
    if (version !== undefined && dialect !== exchange.writer.dialect) throw refuse('version_not_supported');
    exchange.writer = WRITERS[dialect as WireDialect];
    const operation = route ?? (METHODS.get(envelope.method)?.operation as Operation);
    if (head.kind === 'message') return this.#passMessage(exchange, caller, operation, received);
    return this.#passCall(
      exchange,
      caller,
      operation,
      envelope.fields,
      exchange.writer.request(envelope, envelope.fields),
    );
  }

  /** The last step of a message. A retry of one that has run is answered here. */
  protected handOver(call: GuardedCall, delivery: Delivery, exchange: Exchange): GuardedCall | Reply {
    if (!('earlier' in delivery)) return call;
    const { reply } = delivery.earlier;
    if (reply === null) throw new DeniedError(deny('already_executed', undefined, delivery.id));
    const body = exchange.writer.response(exchange.rpcId, JSON.parse(String(reply)));
    return resultReply(body, call.operation === 'SendStreamingMessage');
  }

  #passCall(
    exchange: Exchange,
    caller: Caller,
    operation: Operation,
    fields: JsonObject,
    body: JsonObject,
  ): GuardedCall {
    this.#checkPushUrls(fields, caller);
    screenIds(body, 'request');
    return { caller, operation, dialect: exchange.writer.dialect, body, content: undefined };
  }

  async #passMessage(
    exchange: Exchange,
    caller: Caller,
    operation: Operation,
    received: Received,
  ): Promise<GuardedCall | Reply> {
    const { writer } = exchange;
    const { head } = received;
    const { envelope, taskId } = head;
    const { id, role, referenceTaskIds } = head.message as NonNullable<typeof head.message>;
    this.#checkPushUrls(envelope.fields, caller);
    const configuration = envelope.fields.configuration as { acceptedOutputModes?: string[] } | undefined;
    if (configuration?.acceptedOutputModes !== undefined) {
      configuration.acceptedOutputModes = configuration.acceptedOutputModes.filter((mode) =>
        this.#outputModes.includes(mode),
      );
    }
    const contextId =
      head.contextId ??
      (taskId === null
        ? firstContextId(caller.tenant, caller.source, this.target, id)
        : await this.#context(taskId, caller));

    const { dialect } = writer;
    const delivery = await this.deliver(exchange, caller, received, contextId);
    const text = `airlock:quarantine/${delivery.id}`;
    const message = writer.message({ id, role, taskId, contextId, referenceTaskIds, text });
    const body = writer.request(envelope, { message, ...envelope.fields });
    const content = 'content' in delivery ? delivery.content : undefined;
    return this.handOver({ caller, operation, dialect, body, content }, delivery, exchange);
  }

  async #context(taskId: string, caller: Caller): Promise<string | null> {
    if (this.#contextOfTask === undefined) return null;
    const contextId = await this.#contextOfTask(taskId, caller);
    if (contextId === undefined) throw refuse('task_not_found');
    return contextId;
  }

  /** Among the checked fields, only a push configuration has a `url`. */
  #checkPushUrls(fields: JsonObject, caller: Caller): void {
    if (typeof fields.url === 'string' && this.#allowsPush(new URL(fields.url), caller) !== true) {
      throw refuse('push_url_not_allowed');
    }
    for (const field of Object.values(fields)) if (isJsonObject(field)) this.#checkPushUrls(field, caller);
  }
}
