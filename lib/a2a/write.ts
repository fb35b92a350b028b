import type { JsonObject, JsonValue } from '../json/value.js';
import type { TaskState, TaskSummary, WireDialect } from './body.js';
import type { Envelope } from './envelope.js';
import { dialectOf, protoStateName, type Version } from './vocabulary.js';

export interface MessageDraft {
  readonly id: string;
  readonly role: 'user' | 'agent';
  readonly taskId: string | null;
  readonly contextId: string | null;
  readonly referenceTaskIds?: readonly string[];
  readonly text: string;
}

export interface ErrorDraft {
  readonly rpcCode: number;
  readonly httpStatus: number;
  readonly message: string;
  /** `google.rpc` details, such as ErrorInfo. */
  readonly details: JsonObject[];
}

const STATUS_NAMES: Readonly<Record<number, string>> = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'NOT_FOUND',
  408: 'DEADLINE_EXCEEDED',
  409: 'ABORTED',
  413: 'INVALID_ARGUMENT',
  429: 'RESOURCE_EXHAUSTED',
  500: 'INTERNAL',
  503: 'UNAVAILABLE',
};

const PROTO_ROLES = { user: 'ROLE_USER', agent: 'ROLE_AGENT' } as const;

const ARM_NAMES = {
  message: 'message',
  task: 'task',
  'status-update': 'statusUpdate',
  'artifact-update': 'artifactUpdate',
} as const;

export function errorInfo(reason: string, domain = 'a2a-protocol.org'): JsonObject {
  return { '@type': 'type.googleapis.com/google.rpc.ErrorInfo', reason, domain };
}

/** Writes A2A objects that hold ids and one piece of text, in one dialect. */
export class BodyWriter {
  readonly dialect: WireDialect;
  readonly isRpc: boolean;
  /** 0.3 over JSON-RPC tags each object with its kind, where the rest follow the proto file. */
  private readonly isTagged: boolean;

  constructor(dialect: WireDialect) {
    this.dialect = dialect;
    this.isRpc = dialect.endsWith('jsonrpc');
    this.isTagged = dialect === '0.3-jsonrpc';
  }

  message({ id, role, taskId, contextId, referenceTaskIds = [], text }: MessageDraft): JsonObject {
    const message: JsonObject = { messageId: id, role: this.isTagged ? role : PROTO_ROLES[role] };
    message[this.dialect === '0.3-rest' ? 'content' : 'parts'] = this.parts(text);
    if (taskId !== null) message.taskId = taskId;
    if (contextId !== null) message.contextId = contextId;
    if (referenceTaskIds.length > 0) message.referenceTaskIds = [...referenceTaskIds];
    return this.tag('message', message);
  }

  artifact(artifactId: string, text: string): JsonObject {
    return { artifactId, parts: this.parts(text) };
  }

  status(state: TaskState, message?: JsonObject): JsonObject {
    const name = this.isTagged ? state : protoStateName(state, this.dialect === '0.3-rest' ? '0.3' : '1.0');
    return { state: name, ...(message && { message }) };
  }

  task({ id, contextId, state }: TaskSummary, content: { message?: JsonObject; artifact?: JsonObject }): JsonObject {
    const status = this.status(state, content.message);
    const artifacts = content.artifact ? [content.artifact] : [];
    return this.tag('task', { id, contextId: contextId ?? '', status, artifacts });
  }

  /** As the result of sending a message, or as a stream's event. */
  arm(kind: keyof typeof ARM_NAMES, object: JsonObject): JsonObject {
    return this.isTagged ? this.tag(kind, object) : { [ARM_NAMES[kind]]: object };
  }

  request({ rpcId, method = '' }: Envelope, params: JsonObject): JsonObject {
    return this.isRpc ? { jsonrpc: '2.0', id: rpcId, method, params } : params;
  }

  response(rpcId: Envelope['rpcId'], result: JsonValue): JsonValue {
    return this.isRpc ? { jsonrpc: '2.0', id: rpcId, result } : result;
  }

  error(rpcId: Envelope['rpcId'], { rpcCode, httpStatus, message, details }: ErrorDraft): JsonObject {
    if (this.dialect === '1.0-rest') {
      return { error: { code: httpStatus, status: STATUS_NAMES[httpStatus] ?? 'UNKNOWN', message, details } };
    }
    const error = { code: rpcCode, message, data: this.dialect === '1.0-jsonrpc' ? details : { details } };
    return this.isRpc ? { jsonrpc: '2.0', id: rpcId, error } : error;
  }

  private parts(text: string): JsonObject[] {
    return [this.tag('text', { text })];
  }

  private tag(kind: string, object: JsonObject): JsonObject {
    if (this.isTagged) object.kind = kind;
    return object;
  }
}

export const WRITERS: Readonly<Record<WireDialect, BodyWriter>> = {
  '1.0-jsonrpc': new BodyWriter('1.0-jsonrpc'),
  '1.0-rest': new BodyWriter('1.0-rest'),
  '0.3-jsonrpc': new BodyWriter('0.3-jsonrpc'),
  '0.3-rest': new BodyWriter('0.3-rest'),
};

export function writerOf(version: Version, isRpc: boolean): BodyWriter {
  return WRITERS[dialectOf(version, isRpc)];
}

export function sseEvent(body: JsonValue, isError = false): string {
  return `${isError ? 'event: error\n' : ''}data: ${JSON.stringify(body)}\n\n`;
}
