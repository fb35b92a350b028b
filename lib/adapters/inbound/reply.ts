import type { ServerResponse } from 'node:http';
import type { Envelope } from '../../a2a/envelope.js';
import { type BodyWriter, errorInfo, sseEvent } from '../../a2a/write.js';
import type { JsonObject, JsonValue } from '../../json/value.js';
import { ADAPTER_REASONS, type AnyDenial } from '../reasons.js';

/** An answer that the guard gives by itself. */
export interface Reply {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly payload: string;
}

type Wire = readonly [httpStatus: number, rpcCode: number, a2aReason?: string];

const INVALID: Wire = [400, -32602, 'INVALID_PARAMS'];
const UNAVAILABLE: Wire = [503, -32603];
const WIRE_ERRORS: Readonly<Record<string, Wire>> = {
  unauthenticated: [401, -32600],
  route_not_allowed: [403, -32600],
  unknown_route: [404, -32601],
  version_not_supported: [400, -32009, 'VERSION_NOT_SUPPORTED'],
  content_type_not_supported: [400, -32005, 'CONTENT_TYPE_NOT_SUPPORTED'],
  media_type_not_allowed: [400, -32005, 'CONTENT_TYPE_NOT_SUPPORTED'],
  unsupported_message: [400, -32004, 'UNSUPPORTED_OPERATION'],
  call_invalid: [400, -32600, 'INVALID_PARAMS'],
  too_large: [413, -32600],
  invalid_json: [400, -32700, 'INVALID_PARAMS'],
  duplicate_key: [400, -32700, 'INVALID_PARAMS'],
  too_deep: [400, -32700, 'INVALID_PARAMS'],
  body_incomplete: [408, -32600],
  body_already_read: [500, -32603],
  task_not_found: [404, -32001, 'TASK_NOT_FOUND'],
  execution_running: [409, -32603],
};

/** JSON-RPC reports errors under 200, but for those on which a proxy or an HTTP client acts. */
const TRANSPORT_STATUSES: ReadonlySet<number> = new Set([401, 403, 408, 409, 413, 500, 503]);
const RETRYABLE_STATUSES: ReadonlySet<number> = new Set([408, 409, 503]);
const RETRY_AFTER_SECONDS = 1;
const JSON_HEADERS = { 'content-type': 'application/json' };

/** A peer learns what is wrong with its JSON, but not which rule its words tripped, nor what broke on our side. */
function explanation({ outcome, reason, detail }: AnyDenial): string {
  if (outcome === 'ERROR') return '';
  return reason in ADAPTER_REASONS || reason.startsWith('invalid_') || reason in WIRE_ERRORS ? ` ${detail}` : '';
}

export function refusalReply(
  denial: AnyDenial,
  writer: BodyWriter,
  rpcId: Envelope['rpcId'],
  challenge: string,
): Reply {
  const { outcome, reason } = denial;
  const [httpStatus, rpcCode, a2aReason] = WIRE_ERRORS[reason] ?? (outcome === 'ERROR' ? UNAVAILABLE : INVALID);
  const headers: Record<string, string> = { ...JSON_HEADERS };
  const details: JsonObject[] = a2aReason === undefined ? [] : [errorInfo(a2aReason)];
  details.push(errorInfo(reason.toUpperCase(), 'a2a-airlock'));
  if (RETRYABLE_STATUSES.has(httpStatus)) {
    headers['retry-after'] = String(RETRY_AFTER_SECONDS);
    details.push({ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: `${RETRY_AFTER_SECONDS}s` });
  }
  if (httpStatus === 401) headers['www-authenticate'] = challenge;
  const message = `Refused (${reason}).${explanation(denial)}`;
  const status = writer.isRpc && !TRANSPORT_STATUSES.has(httpStatus) ? 200 : httpStatus;
  return { status, headers, payload: JSON.stringify(writer.error(rpcId, { rpcCode, httpStatus, message, details })) };
}

export function resultReply(body: JsonValue, asStream: boolean): Reply {
  if (asStream) return { status: 200, headers: { 'content-type': 'text/event-stream' }, payload: sseEvent(body) };
  return { status: 200, headers: JSON_HEADERS, payload: JSON.stringify(body) };
}

export function sendReply(response: ServerResponse, { status, headers, payload }: Reply): void {
  // Something else, such as a timeout, may have answered while the guard was at work.
  if (response.headersSent) return;
  response.writeHead(status, { ...headers, 'content-length': Buffer.byteLength(payload) }).end(payload);
}
