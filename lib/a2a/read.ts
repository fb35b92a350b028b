import { isJsonObject, type JsonObject, type JsonValue } from '../json/value.js';
import type { BodyKind, Dialect, Direction, PeerBody } from './body.js';
import { readEnvelope } from './envelope.js';
import { invalid, join, objectAt, optionalId, unsupported } from './fields.js';
import { type Content, NO_CONTENT, ObjectReader } from './objects.js';
import { carriesMessage, dialectOf, METHODS, type Version } from './vocabulary.js';

export interface ReadOptions {
  /** Without it, the body's shape decides. */
  readonly dialect?: Dialect | undefined;
  /** Without it, the envelope decides, or else a message's role. */
  readonly direction?: Direction | undefined;
  /** Also check and keep what steers the call, for a caller that will pass it on. */
  readonly envelope?: boolean | undefined;
}

interface Reading {
  readonly envelope: 'jsonrpc' | 'rest' | 'bare';
  readonly content: Content;
  /** Set when the envelope shows it. */
  readonly isRequest?: boolean;
}

const VERSIONS: Readonly<Record<Dialect, Version | undefined>> = {
  bare: undefined,
  '1.0-jsonrpc': '1.0',
  '1.0-rest': '1.0',
  '0.3-jsonrpc': '0.3',
  '0.3-rest': '0.3',
};

/** The arms of SendMessageRequest, SendMessageResponse and StreamResponse. `msg` and `request` are 0.3 proto names. */
const ARMS: readonly (readonly [name: string, kind: BodyKind])[] = [
  ['message', 'message'],
  ['task', 'task'],
  ['statusUpdate', 'status-update'],
  ['artifactUpdate', 'artifact-update'],
  ['status_update', 'status-update'],
  ['artifact_update', 'artifact-update'],
  ['msg', 'message'],
  ['request', 'message'],
  ['error', 'error'],
];

const TAGGED_KINDS: ReadonlySet<unknown> = new Set(['message', 'task', 'status-update', 'artifact-update']);
const LIST_FIELDS = ['tasks', 'totalSize', 'total_size', 'pageSize', 'page_size'];
const PUSH_CONFIG_FIELDS = ['url', 'configs', 'nextPageToken', 'pushNotificationConfig', 'push_notification_config'];

/** The kind of an object that has no wrapper around it. */
function bareKind(object: JsonObject): BodyKind | undefined {
  if (TAGGED_KINDS.has(object.kind)) return object.kind as BodyKind;
  if ((object.role ?? object.parts ?? object.messageId ?? object.message_id) != null) return 'message';
  if (object.artifact != null) return 'artifact-update';
  if (isJsonObject(object.status)) return object.id != null ? 'task' : 'status-update';
  if (object.code != null && !isJsonObject(object.message)) return 'error';
  return LIST_FIELDS.some((name) => object[name] != null) ? 'task-list' : undefined;
}

function armOf(object: JsonObject, path: string): (typeof ARMS)[number] | undefined {
  let found: (typeof ARMS)[number] | undefined;
  for (const arm of ARMS) {
    if (!isJsonObject(object[arm[0]])) continue;
    if (found !== undefined) throw invalid(join(path, arm[0]), `cannot stand beside ${found[0]}`);
    found = arm;
  }
  return found;
}

/** An HTTP+JSON body, a push, a JSON-RPC result or a bare object. */
function readPayload(reader: ObjectReader, object: JsonObject, path: string): Reading {
  const kind = bareKind(object);
  const arm = armOf(object, path);
  if (arm !== undefined) {
    // Another reader could take such a body for the other thing.
    if (kind !== undefined) throw invalid(join(path, arm[0]), `cannot stand in a bare ${kind}`);
    return { envelope: 'rest', content: reader.read(arm[1], object[arm[0]] as JsonObject, join(path, arm[0])) };
  }
  if (kind !== undefined) {
    if (object.kind === kind) reader.expectVersion('0.3', path);
    if (kind === 'error') reader.version ??= '0.3';
    return { envelope: kind === 'error' ? 'rest' : 'bare', content: reader.read(kind, object, path) };
  }
  if ((object.skills ?? object.capabilities) != null) throw unsupported(path, 'is an Agent Card, not a message');
  if (PUSH_CONFIG_FIELDS.some((name) => object[name] != null) || Object.keys(object).length === 0) {
    return { envelope: 'rest', content: reader.read('call', object, path) };
  }
  throw invalid(path, 'is not an A2A message, task, event or error');
}

function readRpcRequest(reader: ObjectReader, body: JsonObject): Content {
  const method = METHODS.get(body.method);
  if (method === undefined) throw unsupported('method', 'is not an A2A method');
  reader.expectVersion(method.version, 'method');
  const params = objectAt(body.params ?? {}, 'params');
  if (carriesMessage(method.operation)) {
    return reader.read('message', objectAt(params.message, 'params.message'), 'params.message');
  }
  const call = reader.read('call', params, 'params');
  const id = optionalId(params.id, 'params', 'id');
  return { ...call, taskId: call.taskId ?? id };
}

function readRpc(reader: ObjectReader, body: JsonObject): Reading {
  const { id, method, result, error } = body;
  if (body.jsonrpc !== '2.0') throw invalid('jsonrpc', 'must be "2.0"');
  if (!Number.isSafeInteger(id)) optionalId(id, '', 'id');
  const members = +(method != null) + +(result != null) + +(error != null);
  if (members > 1 || (members === 0 && result === undefined)) {
    throw invalid('', 'must hold exactly one of method, result and error');
  }
  const envelope = 'jsonrpc';
  if (method != null) return { envelope, content: readRpcRequest(reader, body), isRequest: true };
  if (error != null) {
    return { envelope, content: reader.read('error', objectAt(error, 'error'), 'error'), isRequest: false };
  }
  // Deleting a push configuration answers with nothing, and listing them in 0.3 with an array.
  const isEmpty = result == null || Array.isArray(result);
  const content = isEmpty ? NO_CONTENT : readPayload(reader, objectAt(result, 'result'), 'result').content;
  return { envelope, content, isRequest: false };
}

function directionOf({ content, isRequest }: Reading, given: Direction | undefined): Direction {
  const shown = isRequest ?? (content.kind === 'message' || content.kind === 'call' ? undefined : false);
  if (given === undefined) return (shown ?? content.message?.role === 'user') ? 'request' : 'response';
  if (shown !== undefined && shown !== (given === 'request')) throw invalid('', `is not a ${given}`);
  return given;
}

/**
 * Reads any A2A 1.0 or 0.3 body into one shape. Throws AirlockError `invalid_message` or `unsupported_message`.
 * Fields that it does not know are left where they are: the screen sees them, and nothing projects them.
 */
export function readBody(value: JsonValue, options: ReadOptions = {}): PeerBody {
  if (Array.isArray(value)) throw unsupported('', 'is an array, and A2A has no batches');
  const object = objectAt(value, '');
  const { dialect } = options;
  const isRpc = object.jsonrpc !== undefined;
  if (dialect !== undefined && isRpc !== dialect.endsWith('jsonrpc')) throw invalid('', `is not ${dialect}`);

  const isRpcResponse = isRpc && object.method == null;
  const knownDirection = options.direction ?? (isRpcResponse ? 'response' : undefined);
  const reader = new ObjectReader(dialect && VERSIONS[dialect], dialect === '0.3-rest', knownDirection);
  const reading = isRpc ? readRpc(reader, object) : readPayload(reader, object, '');
  const { envelope } = reading;
  if (dialect === 'bare' && envelope !== 'bare') throw invalid('', 'has an envelope around it');
  const found = envelope === 'bare' ? 'bare' : dialectOf(reader.version ?? '1.0', isRpc);
  // Its data parts are wrapped, and it may show itself only after them. A record is read again under its dialect.
  if (dialect === undefined && found === '0.3-rest') return readBody(value, { ...options, dialect: found });
  const direction = directionOf(reading, options.direction);
  const { kind, message, tasks, errorCode, errorReason, chunk, taskId, contextId, final } = reading.content;
  // Every body has every field, so that the code that reads them meets one shape.
  return {
    kind,
    dialect: dialect ?? found,
    direction,
    message,
    tasks,
    errorCode,
    errorReason,
    envelope: options.envelope ? readEnvelope(object, kind, direction === 'request') : undefined,
    taskId,
    contextId,
    chunk,
    final,
    items: reader.items,
  };
}
