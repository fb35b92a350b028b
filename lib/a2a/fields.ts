import { AirlockError } from '../json/error.js';
import { isJsonObject, type JsonObject, type JsonValue } from '../json/value.js';

// Paths are built from the schema's own names and from positions, so they never hold peer text.

export function invalid(path: string, problem: string): AirlockError {
  return new AirlockError('invalid_message', `${path || 'The body'} ${problem}`, { path });
}

export function unsupported(path: string, problem: string): AirlockError {
  return new AirlockError('unsupported_message', `${path || 'The body'} ${problem}`, { path });
}

export function join(path: string, name: string): string {
  return path === '' ? name : `${path}.${name}`;
}

/** A field with two spellings. ProtoJSON reads null as absent. Parsers disagree on which twin wins, so neither does. */
export function either(object: JsonObject, name: string, twin: string, path: string): JsonValue | undefined {
  const value = object[name];
  const other = object[twin];
  if (value !== undefined && other !== undefined) throw invalid(join(path, name), `is also given as ${twin}`);
  return value ?? other ?? undefined;
}

export function objectAt(value: JsonValue | undefined, path: string): JsonObject {
  if (!isJsonObject(value)) throw invalid(path, 'must be an object');
  return value;
}

const NOTHING: readonly JsonValue[] = Object.freeze([]);

export function listAt(value: JsonValue | undefined, path: string, name: string): readonly JsonValue[] {
  if (value == null) return NOTHING;
  if (!Array.isArray(value)) throw invalid(join(path, name), 'must be an array');
  return value;
}

/** The empty string is ProtoJSON's default, and so means absent. */
export function optionalText(value: JsonValue | undefined, path: string, name: string): string | undefined {
  if (value == null || value === '') return undefined;
  if (typeof value !== 'string') throw invalid(join(path, name), 'must be a string');
  return value;
}

export function flagAt(value: JsonValue | undefined, path: string, name: string): boolean {
  if (value != null && typeof value !== 'boolean') throw invalid(join(path, name), 'must be true or false');
  return value === true;
}

const WIRE_ID = /^[\x21-\x7e]{1,256}$/;

/** The protocol makes us echo ids, so they are held to a form that cannot carry a sentence or break a log line. */
export function isWireId(value: unknown): value is string {
  return typeof value === 'string' && WIRE_ID.test(value);
}

export function requiredId(value: JsonValue | undefined, path: string, name: string): string {
  if (!isWireId(value)) throw invalid(join(path, name), 'must be 1 to 256 printable ASCII characters without spaces');
  return value;
}

export function optionalId(value: JsonValue | undefined, path: string, name: string): string | null {
  return value == null || value === '' ? null : requiredId(value, path, name);
}

export function taskIdOf(object: JsonObject, path: string): string | null {
  return optionalId(either(object, 'taskId', 'task_id', path), path, 'taskId');
}

export function contextIdOf(object: JsonObject, path: string): string | null {
  return optionalId(either(object, 'contextId', 'context_id', path), path, 'contextId');
}
