// Reads a JavaScript value once, into a form that the addon writes out several times faster than JSON.stringify.
import { AirlockError } from './error.js';
import { type JsonOptions, maxBytesOf, maxDepthOf } from './limits.js';
import { formatPath, type PathStep } from './path.js';
import type { JsonErrorCode } from './refusal.js';

/** Its layout is described in native/json/value_tape.h. */
export interface ValueTape {
  readonly units: Uint16Array;
  readonly longStrings: string;
  /** Usually a little over the size of its JSON. */
  readonly likelyBytes: number;
}

/** The walk recurses, so a value's depth has a ceiling that the stack can hold. */
export const DEEPEST_VALUE: number = 1000;
/** Copying a longer string costs more than joining it to the others. */
const LONGEST_SHORT_STRING = 16;
const LONGEST_NUMBER = 25;
/** Kept after each value and opening bracket. It holds a key and a value, and the padding that the addon reads. */
const MARGIN_UNITS = 128;
const FIRST_UNITS = 8 * 1024;
const MOST_KEPT_UNITS = 2 ** 19;

const NUMBER = 0;
const SHORT_STRING = 1;
const LONG_STRING = 2;
const END = 3;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const COMMA = 0x2c;
const COLON = 0x3a;

const double = new Float64Array(1);
const unitsOfDouble = new Uint16Array(double.buffer);

/** Taken while a walk runs, since a getter or `toJSON` may start another. */
let spareUnits: Uint16Array | undefined;

/**
 * As in JSON.stringify, `toJSON` is honoured and a property that is undefined is left out. Unlike there, a BigInt keeps
 * its digits, and whatever else would be lost or changed is refused. The tape is good until the next call.
 */
export function recordValue(value: unknown, options: JsonOptions | undefined): ValueTape {
  const recorder = new Recorder(spareUnits ?? new Uint16Array(FIRST_UNITS), maxBytesOf(options));
  spareUnits = undefined;
  const fault = recorder.add(value, '', Math.min(maxDepthOf(options), DEEPEST_VALUE));
  if (recorder.units.length <= MOST_KEPT_UNITS) spareUnits = recorder.units;
  recorder.units[recorder.size] = END;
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

function faultOf(code: JsonErrorCode, cause: string): Fault {
  return { code, cause, steps: [] };
}

function unsupported(what: string): Fault {
  return faultOf('unsupported_value', `JSON cannot hold ${what}`);
}

/** No member is #private, since V8 checks the class at each use of one, and here that is much of the work. */
class Recorder implements ValueTape {
  units: Uint16Array;
  size = 0;
  longStrings = '';
  private readonly maxBytes: number;
  /** With `size`, the least that the JSON will need. A small value that repeats its parts can be huge as text. */
  private bytesBesideSize = 0;
  private numbers = 0;

  constructor(units: Uint16Array, maxBytes: number) {
    this.units = units;
    this.maxBytes = maxBytes;
  }

  /** Leaves room for some escapes and characters of several bytes. */
  get likelyBytes(): number {
    const leastBytes = this.size + this.bytesBesideSize;
    return leastBytes + (leastBytes >> 3) + this.numbers * LONGEST_NUMBER;
  }

  add(given: unknown, key: string | number, depthLeft: number): Fault | undefined {
    const value = typeof given === 'object' && given !== null ? afterToJson(given, key) : given;
    let fault: Fault | undefined;
    if (typeof value === 'string') this.addString(value);
    else if (typeof value === 'number' && Number.isFinite(value)) this.addNumber(value);
    else if (typeof value !== 'object' || value === null) fault = this.addOther(value);
    else if (depthLeft === 0)
      fault = faultOf('too_deep', 'The value contains itself, or is nested deeper than the limit');
    else fault = Array.isArray(value) ? this.addArray(value, depthLeft - 1) : this.addObject(value, depthLeft - 1);
    if (fault !== undefined) return fault;
    this.keepMargin();
    return this.isOverLimit() ? faultOf('too_large', 'The value is larger than the limit') : undefined;
  }

  private addArray(array: readonly unknown[], depthLeft: number): Fault | undefined {
    this.addUnitWithRoom(OPEN_ARRAY);
    for (let index = 0; index < array.length; index++) {
      if (index > 0) this.units[this.size++] = COMMA;
      const fault = this.add(array[index], index, depthLeft);
      fault?.steps.push(index);
      if (fault !== undefined) return fault;
    }
    this.units[this.size++] = CLOSE_ARRAY;
    return undefined;
  }

  private addObject(object: object, depthLeft: number): Fault | undefined {
    const isPlain = Object.prototype.toString.call(object) === '[object Object]';
    if (!isPlain && Object.getPrototypeOf(object) !== Object.prototype) {
      return unsupported('a Map, Set, typed array or other built-in object');
    }
    this.addUnitWithRoom(OPEN_OBJECT);
    let position = 0;
    // In this form V8 reads each member by its place in the object, with no look-up and no array of keys.
    for (const key in object) {
      // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 does not optimise Object.hasOwn away in this loop.
      if (!Object.prototype.hasOwnProperty.call(object, key)) continue;
      const member = (object as Record<string, unknown>)[key];
      if (member === undefined) continue;
      if (position > 0) this.units[this.size++] = COMMA;
      this.addString(key);
      this.units[this.size++] = COLON;
      const fault = this.add(member, key, depthLeft);
      fault?.steps.push({ key, position });
      if (fault !== undefined) return fault;
      position++;
    }
    if (position === 0 && hidesItsState(object)) return unsupported('an instance with no properties of its own');
    this.units[this.size++] = CLOSE_OBJECT;
    return undefined;
  }

  private addString(text: string): void {
    const { length } = text;
    const { units, size } = this;
    units[size + 1] = length;
    if (length <= LONGEST_SHORT_STRING) {
      units[size] = SHORT_STRING;
      for (let index = 0; index < length; index++) units[size + 2 + index] = text.charCodeAt(index);
      this.size = size + 2 + length;
      return;
    }
    units[size] = LONG_STRING;
    units[size + 2] = length >>> 16;
    this.size = size + 3;
    this.bytesBesideSize += length - 1;
    if (!this.isOverLimit()) this.longStrings += text;
  }

  private addNumber(number: number): void {
    const { units, size } = this;
    double[0] = number;
    units[size] = NUMBER;
    units[size + 1] = unitsOfDouble[0] as number;
    units[size + 2] = unitsOfDouble[1] as number;
    units[size + 3] = unitsOfDouble[2] as number;
    units[size + 4] = unitsOfDouble[3] as number;
    this.size = size + 5;
    this.bytesBesideSize -= 4;
    this.numbers++;
  }

  private addOther(value: unknown): Fault | undefined {
    if (value !== null && typeof value !== 'boolean' && typeof value !== 'bigint') {
      return unsupported(typeof value === 'number' ? 'NaN or an infinity' : `a value of type ${typeof value}`);
    }
    const text = `${value}`;
    for (let index = 0; index < text.length; index++) this.addUnitWithRoom(text.charCodeAt(index));
    return undefined;
  }

  private addUnitWithRoom(unit: number): void {
    this.keepMargin();
    this.units[this.size++] = unit;
  }

  private keepMargin(): void {
    if (this.size + MARGIN_UNITS > this.units.length) this.units = doubled(this.units);
  }

  private isOverLimit(): boolean {
    return this.size + this.bytesBesideSize > this.maxBytes;
  }
}

function doubled(units: Uint16Array): Uint16Array {
  const grown = new Uint16Array(2 * units.length);
  grown.set(units);
  return grown;
}

/** What it holds is private or inherited. A plain object's prototype, in any realm, has no prototype itself. */
function hidesItsState(object: object): boolean {
  const prototype = Object.getPrototypeOf(object);
  return prototype !== null && Object.getPrototypeOf(prototype) !== null && Object.keys(object).length === 0;
}

function afterToJson(value: object, key: string | number): unknown {
  const { toJSON } = value as { toJSON?: unknown };
  if (typeof toJSON !== 'function') return value;
  // An invalid Date would turn itself into null.
  return value instanceof Date && Number.isNaN(value.getTime()) ? Number.NaN : toJSON.call(value, `${key}`);
}
