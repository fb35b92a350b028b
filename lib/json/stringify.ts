import { AirlockError } from './error.js';
import { type JsonOptions, maxBytesOf, maxDepthOf } from './limits.js';
import { formatPath, type PathStep } from './path.js';
import type { JsonErrorCode } from './refusal.js';

/** Walking a value recurses, here and in JSON.stringify, so its depth has a ceiling that the stack can hold. */
const DEEPEST_VALUE = 1000;

/**
 * JSON text for a value, with its keys in their own order. As in JSON.stringify, `toJSON` is honoured and a property that
 * is undefined is left out. Unlike there, a BigInt keeps its digits, and whatever else would be lost or changed is refused.
 */
export function stringify(value: unknown, options?: JsonOptions): string {
  const check = new ValueCheck(options);
  const fault = check.findFault(value, Math.min(maxDepthOf(options), DEEPEST_VALUE));
  if (fault === undefined) return check.hasBigInt ? stringifyWithBigInts(value) : JSON.stringify(value);
  const path = formatPath(fault.steps.reverse(), options?.declaredKeys);
  const place = path === '' || fault.code !== 'unsupported_value' ? '' : ` (${path})`;
  throw new AirlockError(fault.code, `${fault.cause}${place}.`, { path });
}

interface Fault {
  readonly code: JsonErrorCode;
  readonly cause: string;
  /** Innermost first. */
  readonly steps: PathStep[];
}

function unsupported(what: string): Fault {
  return { code: 'unsupported_value', cause: `JSON cannot hold ${what}`, steps: [] };
}

class ValueCheck {
  hasBigInt = false;
  /** Counts down the least that the text will need, since a small value that repeats its parts can be huge as text. */
  #bytesLeft: number;

  constructor(options: JsonOptions | undefined) {
    this.#bytesLeft = maxBytesOf(options);
  }

  findFault(given: unknown, depthLeft: number): Fault | undefined {
    const value = afterToJson(given);
    this.#bytesLeft -= typeof value === 'string' ? value.length + 2 : 1;
    if (this.#bytesLeft < 0) return { code: 'too_large', cause: 'The value is larger than the limit', steps: [] };
    if (typeof value === 'string' || typeof value === 'boolean' || value === null) return undefined;
    if (typeof value === 'number') return Number.isFinite(value) ? undefined : unsupported('NaN or an infinity');
    if (typeof value === 'bigint') {
      this.hasBigInt = true;
      return undefined;
    }
    if (typeof value !== 'object') return unsupported(`a value of type ${typeof value}`);
    if (depthLeft === 0) {
      return { code: 'too_deep', cause: 'The value contains itself, or is nested deeper than the limit', steps: [] };
    }
    return Array.isArray(value) ? this.#inArray(value, depthLeft - 1) : this.#inObject(value, depthLeft - 1);
  }

  #inArray(array: readonly unknown[], depthLeft: number): Fault | undefined {
    for (let index = 0; index < array.length; index++) {
      const fault = this.findFault(array[index], depthLeft);
      fault?.steps.push(index);
      if (fault !== undefined) return fault;
    }
    return undefined;
  }

  #inObject(object: object, depthLeft: number): Fault | undefined {
    if (Object.getPrototypeOf(object) !== Object.prototype && describeObject.call(object) !== '[object Object]') {
      return unsupported('a Map, Set, typed array or other built-in object');
    }
    let position = 0;
    // In this form V8 reads each member by its place in the object, with no look-up and no array of keys.
    for (const key in object) {
      if (!hasOwn.call(object, key)) continue;
      const member = (object as Record<string, unknown>)[key];
      if (member === undefined) continue;
      this.#bytesLeft -= key.length;
      const fault = this.findFault(member, depthLeft);
      fault?.steps.push({ key, position });
      if (fault !== undefined) return fault;
      position++;
    }
    return undefined;
  }
}

const { toString: describeObject, hasOwnProperty: hasOwn } = Object.prototype;

function afterToJson(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const { toJSON } = value as { toJSON?: unknown };
  if (typeof toJSON !== 'function') return value;
  // An invalid Date would turn itself into null.
  return value instanceof Date && Number.isNaN(value.getTime()) ? Number.NaN : toJSON.call(value);
}

function stringifyWithBigInts(given: unknown): string {
  const value = afterToJson(given);
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(stringifyWithBigInts).join(',')}]`;
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${stringifyWithBigInts(member)}`).join(',')}}`;
}
