// What callers pass in, and its checks. Each check throws `invalid_argument`, which a control turns into its denial.
import type { Dialect, Direction } from '../a2a/body.js';
import type { Document } from '../evidence/document.js';
import type { Signed } from '../evidence/receipts.js';
import { AirlockError } from '../json/error.js';
import { sha256 } from '../json/index.js';
import { DIALECTS, DIRECTIONS } from './documents.js';
import type { Issued, RecordRef } from './record.js';
import type { Scope } from './store/load.js';

/** Who sent a body, to whom and for what. It comes from the caller's authentication, never from the body. */
export interface Identity extends Scope {
  readonly source: string;
}

export interface CallOptions {
  readonly signal?: AbortSignal | undefined;
}

/** A signed document as it travels between processes. `head` comes with a bundle that is an inclusion proof. */
export interface SignedDocument {
  readonly payload: Uint8Array;
  readonly bundle: Uint8Array;
  readonly head?: { readonly payload: Uint8Array; readonly bundle: Uint8Array } | undefined;
}

export interface AdmitOptions extends CallOptions {
  /** Without it, the body's shape decides. */
  readonly dialect?: Dialect | undefined;
  readonly direction?: Direction | undefined;
  /** Deduplicates by this id, in place of a Message's own. */
  readonly deliveryId?: string | undefined;
  /** From an outside transport. Without it, the gateway issues one to itself, if the policy allows. */
  readonly transportReceipt?: SignedDocument | undefined;
}

export interface LoadOptions extends CallOptions {
  /** A random id. Repeating the call with it within 60 seconds gives the fragment again. */
  readonly useId?: string | undefined;
}

const MAX_NAME_BYTES = 512;
const MAX_RECEIPT_BYTES = 1024 * 1024;
const UNPRINTABLE = /[\p{Cc}\p{Cs}]/u;
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

function invalid(message: string): AirlockError {
  return new AirlockError('invalid_argument', message);
}

export function isName(value: unknown): value is string {
  if (typeof value !== 'string' || value === '' || UNPRINTABLE.test(value)) return false;
  return value.length * 3 <= MAX_NAME_BYTES || Buffer.byteLength(value) <= MAX_NAME_BYTES;
}

export function checkName(label: string, value: unknown): string {
  if (isName(value)) return value;
  throw invalid(`${label} must be a string of 1 to ${MAX_NAME_BYTES} bytes without control characters`);
}

// The checks return copies, so that what was checked cannot change while the call waits.
export function checkScope(scope: Scope | undefined): Scope {
  return {
    tenant: checkName('tenant', scope?.tenant),
    target: checkName('target', scope?.target),
    workScope: checkName('workScope', scope?.workScope),
  };
}

export function checkIdentity(identity: Identity | undefined): Identity {
  const { tenant, target, workScope } = checkScope(identity);
  return { tenant, target, workScope, source: checkName('source', identity?.source) };
}

export function checkId(id: unknown): string {
  if (typeof id === 'string' && UUID.test(id)) return id.toLowerCase();
  throw new AirlockError('not_found', 'The id is not a UUID, so no record has it');
}

export function checkRef(id: unknown, owner: { readonly tenant: string } | undefined): RecordRef {
  return { tenant: checkName('tenant', owner?.tenant), id: checkId(id) };
}

export function checkBytes(label: string, bytes: unknown): Uint8Array {
  if (bytes instanceof Uint8Array) return bytes;
  throw invalid(`${label} must be a Buffer or Uint8Array`);
}

export function checkAdmitOptions({ dialect, direction, deliveryId }: AdmitOptions): void {
  if (dialect !== undefined && !DIALECTS.includes(dialect))
    throw invalid(`dialect must be one of ${DIALECTS.join(', ')}`);
  if (direction !== undefined && !DIRECTIONS.includes(direction)) {
    throw invalid(`direction must be one of ${DIRECTIONS.join(', ')}`);
  }
  if (deliveryId !== undefined) checkName('deliveryId', deliveryId);
}

export function checkSignal(signal: AbortSignal | undefined): void {
  if (signal && typeof signal.addEventListener !== 'function') throw invalid('signal must be an AbortSignal');
}

export function checkLimit(label: string, limit: number): number {
  if (limit === Number.POSITIVE_INFINITY || (Number.isInteger(limit) && limit > 0)) return limit;
  throw invalid(`${label} must be a positive integer or Infinity`);
}

/** A timer set for longer would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export function checkTimeout(label: string, ms: number): number {
  return Math.min(checkLimit(label, ms), MAX_TIMER_MS);
}

export function checkStream(stream: AsyncIterable<Uint8Array>): void {
  if (typeof stream?.[Symbol.asyncIterator] !== 'function') throw invalid('The stream must be an async iterable');
}

function copyOf(label: string, bytes: unknown, maxBytes = MAX_RECEIPT_BYTES): Buffer {
  if (checkBytes(label, bytes).length > maxBytes)
    throw new AirlockError('too_large', `${label} is over ${maxBytes} bytes`);
  return Buffer.from(bytes as Uint8Array);
}

/** Takes in a document from outside this process. Its signature is still to be verified. */
export function takeSigned(label: string, given: SignedDocument | undefined, maxBytes?: number): Issued<undefined> {
  const payload = copyOf(`${label}.payload`, given?.payload, maxBytes);
  const bundle = copyOf(`${label}.bundle`, given?.bundle);
  let head: Signed['head'];
  if (given?.head) {
    const headPayload = copyOf(`${label}.head.payload`, given.head.payload);
    head = {
      sha256: sha256(headPayload),
      payload: headPayload,
      bundle: copyOf(`${label}.head.bundle`, given.head.bundle),
    };
  }
  return { value: undefined, signed: { payload, bundle, head }, sha256: sha256(payload) };
}

export function takeDocument<Value>(
  label: string,
  given: SignedDocument | undefined,
  document: Document<Value>,
): Issued<Value> {
  const taken = takeSigned(label, given);
  return { ...taken, value: document.read(taken.signed.payload) };
}
