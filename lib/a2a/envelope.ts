import type { JsonObject, JsonValue } from '../json/value.js';
import { either, flagAt, invalid, join, listAt, objectAt, requiredId } from './fields.js';
import { snakeCase } from './keys.js';
import { essenceOf } from './part.js';
import { STATE_SPELLINGS } from './vocabulary.js';

// What steers a call (ids, limits, push settings) is copied field by field. What is not listed here is left behind.

type Keep = (value: JsonValue, path: string) => JsonValue;
type KeepFields = (value: JsonValue | undefined, path: string) => JsonObject;

const MAX_LIST_LENGTH = 256;
const HEADER_TEXT = /^[\x20-\x7e]{1,8192}$/;

function fields(shape: Readonly<Record<string, Keep>>): KeepFields {
  const entries = Object.entries(shape).map(([name, keep]) => ({ name, twin: snakeCase(name), keep }));
  return (value, path) => {
    const kept: JsonObject = {};
    if (value == null) return kept;
    const object = objectAt(value, path);
    for (const { name, twin, keep } of entries) {
      const field = name === twin ? object[name] : either(object, name, twin, path);
      if (field != null && field !== '') kept[name] = keep(field, join(path, name));
    }
    return kept;
  };
}

function listOf(keep: Keep): Keep {
  return (value, path) => {
    const list = listAt(value, '', path);
    if (list.length > MAX_LIST_LENGTH) throw invalid(path, `holds more than ${MAX_LIST_LENGTH} entries`);
    return list.map((entry, index) => keep(entry, `${path}[${index}]`));
  };
}

const id: Keep = (value, path) => requiredId(value, '', path);

const flag: Keep = (value, path) => value === 'true' || (value !== 'false' && flagAt(value, '', path));

/** ProtoJSON and query strings also write a number as a string. */
const count: Keep = (value, path) => {
  if (typeof value === 'object' || !/^\d{1,9}$/.test(String(value))) throw invalid(path, 'must be a whole number');
  return Number(value);
};

const state: Keep = (value, path) => {
  const spelling = typeof value === 'string' && /^\d$/.test(value) ? Number(value) : value;
  if (!STATE_SPELLINGS.has(spelling)) throw invalid(path, 'is not a task state');
  return value;
};

const headerText: Keep = (value, path) => {
  if (typeof value !== 'string' || !HEADER_TEXT.test(value)) throw invalid(path, 'must be printable ASCII');
  return value;
};

const url: Keep = (value, path) => {
  if (!URL.canParse(headerText(value, path) as string)) throw invalid(path, 'must be an absolute URL');
  return new URL(value as string).href;
};

/** Clients also send bare words and wildcards here, which ask for nothing in particular. */
const outputMode: Keep = (value) => (typeof value === 'string' ? (essenceOf(value) ?? null) : null);

const PUSH = {
  id,
  url,
  token: headerText,
  authentication: fields({ scheme: id, schemes: listOf(id), credentials: headerText }),
};
const push = fields(PUSH);

/** An empty configuration and a missing one are kept apart: in A2A 0.3 the first does not block, and the second does. */
const keepSettings = fields({
  configuration: fields({
    acceptedOutputModes: listOf(outputMode),
    historyLength: count,
    returnImmediately: flag,
    blocking: flag,
    taskPushNotificationConfig: push,
    pushNotificationConfig: push,
    pushNotification: push,
  }),
});

const QUERY = {
  contextId: id,
  configId: id,
  historyLength: count,
  pageSize: count,
  pageToken: id,
  status: state,
  statusTimestampAfter: id,
  includeArtifacts: flag,
};
export const keepQuery: KeepFields = fields(QUERY);

/** The parameters of every operation that carries no message. */
export const keepParameters: KeepFields = fields({
  ...PUSH,
  ...QUERY,
  taskId: id,
  name: id,
  parent: id,
  pushNotificationConfigId: id,
  pushNotificationConfig: push,
  config: fields({ name: id, pushNotificationConfig: push }),
});

/** A peer's account of a push configuration keeps its ids. Its URL and credentials would be free text. */
const CONFIG_IDS = { id, taskId: id, name: id, pushNotificationConfig: fields({ id }) };
const keepResult = fields({
  ...CONFIG_IDS,
  configs: listOf(fields(CONFIG_IDS)),
  nextPageToken: id,
  pageSize: count,
  totalSize: count,
});

export interface Envelope {
  readonly rpcId: string | number | null;
  /** The JSON-RPC method, in the peer's version. */
  readonly method: string | undefined;
  /** The parameters beside a message, those of a call, or the paging and ids of a result. It may hold push credentials. */
  readonly fields: JsonObject;
}

/** `body` has already been read, so its JSON-RPC id and method are sound. */
export function readEnvelope(body: JsonObject, kind: string, isRequest: boolean): Envelope {
  const isRpc = body.jsonrpc !== undefined;
  const path = !isRpc ? '' : isRequest ? 'params' : 'result';
  const payload = isRpc ? body[path] : body;
  let kept: JsonObject = {};
  if (isRequest) {
    kept = (kind === 'message' ? keepSettings : keepParameters)(payload, path);
  } else if (kind === 'call' || kind === 'task-list') {
    kept = keepResult(Array.isArray(payload) ? { configs: payload } : payload, path);
  }
  if (!isRpc) return { rpcId: null, method: undefined, fields: kept };
  return { rpcId: (body.id ?? null) as Envelope['rpcId'], method: (body.method ?? undefined) as string, fields: kept };
}
