// Reads a JavaScript value once, into a form that the addon writes out several times faster than JSON.stringify.
import { AirlockError } from './error.js';
import { type JsonOptions, maxBytesOf, maxDepthOf } from './limits.js';
import { formatPath, type PathStep } from './path.js';
import type { JsonErrorCode } from './refusal.js';

/** Its layout is described in native/json/value_tape.h. */
export interface ValueTape {
  readonly units: DataView;
  /** How many bytes of `units` are in use. */
  readonly size: number;
  readonly longStrings: string;
  /** Usually a little over the size of its JSON. */
  readonly likelyBytes: number;
}

/** The walk recurses, so a value's depth has a ceiling that the stack can hold. */
const DEEPEST_VALUE = 1000;
/** Copying a longer string costs more than joining it to the others. */
const LONGEST_SHORT_STRING = 16;
const LONGEST_NUMBER = 25;
/** Room for any one item, and after it for the padding that the addon reads. */
const MARGIN_BYTES = 256;
const FIRST_BYTES = 16 * 1024;
const MOST_KEPT_BYTES = 2 ** 20;

const NUMBER = 0;
const SHORT_STRING = 1;
const LONG_STRING = 2;

/** Taken while a walk runs, since a getter or `toJSON` may start another. */
let spareUnits: DataView | undefined;

/**
 * As in JSON.stringify, `toJSON` is honoured and a property that is undefined is left out. Unlike there, a BigInt keeps
 * its digits, and whatever else would be lost or changed is refused. The tape is good until the next call.
 */
export function recordValue(value: unknown, options: JsonOptions | undefined): ValueTape {
  const recorder = new Recorder(spareUnits ?? new DataView(new ArrayBuffer(FIRST_BYTES)), maxBytesOf(options));
  spareUnits = undefined;
  const fault = recorder.add(value, '', Math.min(maxDepthOf(options), DEEPEST_VALUE));
  if (recorder.capacity <= MOST_KEPT_BYTES) spareUnits = recorder.units;
  if (fault === undefined) return recorder;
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

class Recorder implements ValueTape {
  units: DataView;
  capacity: number;
  size = 0;
  longStrings = '';
  readonly #maxBytes: number;
  /** Checked as it grows, since a small value that repeats its parts can be huge as text. */
  #leastBytes = 0;
  #numbers = 0;

  constructor(units: DataView, maxBytes: number) {
    this.units = units;
    this.capacity = units.byteLength;
    this.#maxBytes = maxBytes;
  }

  /** Leaves room for some escapes and characters of several bytes. */
  get likelyBytes(): number {
    return this.#leastBytes + (this.#leastBytes >> 3) + this.#numbers * LONGEST_NUMBER;
  }

  add(given: unknown, key: string | number, depthLeft: number): Fault | undefined {
    const value = typeof given === 'object' && given !== null ? afterToJson(given, key) : given;
    if (typeof value === 'string') this.#addString(value);
    else if (typeof value === 'number') {
      if (!Number.isFinite(value)) return unsupported('NaN or an infinity');
      this.#addNumber(value);
    } else if (value === null || typeof value === 'boolean' || typeof value === 'bigint') this.#addAscii(`${value}`);
    else {
      const fault = this.#addContainer(value, depthLeft);
      if (fault !== undefined) return fault;
    }
    if (this.#leastBytes <= this.#maxBytes) return undefined;
    return { code: 'too_large', cause: 'The value is larger than the limit', steps: [] };
  }

  #addContainer(value: unknown, depthLeft: number): Fault | undefined {
    if (typeof value !== 'object') return unsupported(`a value of type ${typeof value}`);
    if (depthLeft === 0) {
      return { code: 'too_deep', cause: 'The value contains itself, or is nested deeper than the limit', steps: [] };
    }
    return Array.isArray(value)
      ? this.#addArray(value, depthLeft - 1)
      : this.#addObject(value as object, depthLeft - 1);
  }

  #addArray(array: readonly unknown[], depthLeft: number): Fault | undefined {
    this.#addCharacter('[');
    for (let index = 0; index < array.length; index++) {
      if (index > 0) this.#addCharacter(',');
      const fault = this.add(array[index], index, depthLeft);
      fault?.steps.push(index);
      if (fault !== undefined) return fault;
    }
    this.#addCharacter(']');
    return undefined;
  }

  #addObject(object: object, depthLeft: number): Fault | undefined {
    if (
      Object.getPrototypeOf(object) !== Object.prototype &&
      Object.prototype.toString.call(object) !== '[object Object]'
    ) {
      return unsupported('a Map, Set, typed array or other built-in object');
    }
    this.#addCharacter('{');
    let position = 0;
    // In this form V8 reads each member by its place in the object, with no look-up and no array of keys.
    for (const key in object) {
      // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 does not optimise Object.hasOwn away in this loop.
      if (!Object.prototype.hasOwnProperty.call(object, key)) continue;
      const member = (object as Record<string, unknown>)[key];
      if (member === undefined) continue;
      if (position > 0) this.#addCharacter(',');
      this.#addString(key);
      this.#addCharacter(':');
      const fault = this.add(member, key, depthLeft);
      fault?.steps.push({ key, position });
      if (fault !== undefined) return fault;
      position++;
    }
    this.#addCharacter('}');
    return undefined;
  }

  #addString(text: string): void {
    const { length } = text;
    this.#leastBytes += length + 2;
    if (length > LONGEST_SHORT_STRING) {
      const at = this.#addMark(LONG_STRING, 4);
      this.units.setUint32(at, length, true);
      if (this.#leastBytes <= this.#maxBytes) this.longStrings += text;
      return;
    }
    const at = this.#addMark(SHORT_STRING, 2 + 2 * length);
    const { units } = this;
    units.setUint16(at, length, true);
    for (let index = 0; index < length; index++) units.setUint16(at + 2 + 2 * index, text.charCodeAt(index), true);
  }

  #addNumber(number: number): void {
    this.#leastBytes++;
    this.#numbers++;
    const at = this.#addMark(NUMBER, 8);
    this.units.setFloat64(at, number, true);
  }

  #addAscii(text: string): void {
    this.#leastBytes += text.length;
    for (let index = 0; index < text.length; index++) this.#addMark(text.charCodeAt(index), 0);
  }

  #addCharacter(character: string): void {
    this.#leastBytes++;
    this.#addMark(character.charCodeAt(0), 0);
  }

  /** Gives the place for the bytes that follow the mark. */
  #addMark(mark: number, followingBytes: number): number {
    const at = this.size;
    if (at + MARGIN_BYTES > this.capacity) this.#grow();
    this.units.setUint16(at, mark, true);
    this.size = at + 2 + followingBytes;
    return at + 2;
  }

  #grow(): void {
    this.capacity *= 2;
    const grown = new Uint8Array(this.capacity);
    grown.set(new Uint8Array(this.units.buffer));
    this.units = new DataView(grown.buffer);
  }
}

function afterToJson(value: object, key: string | number): unknown {
  const { toJSON } = value as { toJSON?: unknown };
  if (typeof toJSON !== 'function') return value;
  // An invalid Date would turn itself into null.
  return value instanceof Date && Number.isNaN(value.getTime()) ? Number.NaN : toJSON.call(value, `${key}`);
}
