import { addon } from './addon.js';
import { AirlockError } from './error.js';
import { type JsonOptions, maxBytesOf, maxDepthOf } from './limits.js';
import { explainRefusal } from './refusal.js';
import { type ByteSource, drain, isQuickAtOnce, type NativeStream, type StreamOptions } from './stream.js';
import { recordValue } from './value-tape.js';

/** In the order of `BigIntegers` in native/json/canonical_writer.h. */
const BIG_INTEGER_RULES = ['refuse', 'round', 'keep'] as const;

export interface CanonicalizeOptions extends JsonOptions {
  /**
   * For an integer whose RFC 8785 form is another integer: refuse the document (the default), round it as the RFC does,
   * or keep its digits, which departs from the RFC.
   */
  readonly bigIntegers?: (typeof BIG_INTEGER_RULES)[number] | undefined;
}

/** Gives how many bytes it wrote to `room`, or a new Buffer if they did not fit. */
type Canonicalizer<Input extends unknown[]> = (
  room: Buffer,
  maxBytes: number,
  maxDepth: number,
  rule: number,
  ...input: Input
) => number | Buffer;

interface CanonicalizeFunctions {
  canonicalize: Canonicalizer<[bytes: Uint8Array]>;
  canonicalizeValue: Canonicalizer<[units: Uint16Array, longStrings: string]>;
  openCanonicalization(maxBytes: number, maxDepth: number, rule: number): NativeStream<Buffer>;
}

/** Under this size Node cuts a Buffer from its pool, which is much cheaper than an allocation of its own. */
const POOLED_SIZE = 4096;
const NO_ROOM = Buffer.alloc(0);

/** The RFC 8785 form of a strict JSON document. */
export function canonicalize(bytes: Uint8Array, options?: CanonicalizeOptions): Buffer {
  return run(addon<CanonicalizeFunctions>().canonicalize, bytes?.byteLength, options, bytes);
}

/** The RFC 8785 form of a JavaScript value. What JSON cannot hold, such as NaN or a Map, is refused, never changed. */
export function canonicalizeValue(value: unknown, options?: CanonicalizeOptions): Buffer {
  const { likelyBytes, units, longStrings } = recordValue(value, options);
  return run(addon<CanonicalizeFunctions>().canonicalizeValue, likelyBytes, options, units, longStrings);
}

function run<Input extends unknown[]>(
  native: Canonicalizer<Input>,
  likelySize: number,
  options: CanonicalizeOptions | undefined,
  ...input: Input
): Buffer {
  const room = likelySize < POOLED_SIZE ? Buffer.allocUnsafe(likelySize) : NO_ROOM;
  let result: number | Buffer;
  try {
    result = native(room, maxBytesOf(options), maxDepthOf(options), bigIntegerRuleOf(options), ...input);
  } catch (thrown) {
    throw explainRefusal(thrown, options);
  }
  if (typeof result !== 'number') return result;
  return result === room.length ? room : room.subarray(0, result);
}

/** As `canonicalize`, off the event loop. */
export async function canonicalizeAsync(
  source: ByteSource,
  options?: CanonicalizeOptions & StreamOptions,
): Promise<Buffer> {
  if (isQuickAtOnce(source, options)) return canonicalize(source, options);
  const { openCanonicalization } = addon<CanonicalizeFunctions>();
  return drain(
    source,
    openCanonicalization(maxBytesOf(options), maxDepthOf(options), bigIntegerRuleOf(options)),
    options,
  );
}

function bigIntegerRuleOf(options: CanonicalizeOptions | undefined): number {
  const rule = BIG_INTEGER_RULES.indexOf(options?.bigIntegers ?? 'refuse');
  if (rule < 0) throw new AirlockError('invalid_option', "bigIntegers must be 'refuse', 'round' or 'keep'.");
  return rule;
}
