import { addon } from './addon.js';
import { AirlockError } from './error.js';
import { type JsonOptions, maxBytesOf, maxDepthOf } from './limits.js';
import { explainRefusal } from './refusal.js';
import { type ByteSource, drain, type NativeStream, type StreamOptions } from './stream.js';
import { stringify } from './stringify.js';

/** In the order of `BigIntegers` in native/json/canonical_writer.h. */
const BIG_INTEGER_RULES = ['refuse', 'round', 'keep'] as const;

export interface CanonicalizeOptions extends JsonOptions {
  /**
   * For an integer whose RFC 8785 form is another integer: refuse the document (the default), round it as the RFC does,
   * or keep its digits, which departs from the RFC.
   */
  readonly bigIntegers?: (typeof BIG_INTEGER_RULES)[number] | undefined;
}

interface CanonicalizeFunctions {
  /** How many bytes it wrote to `room`, or a new Buffer if they did not fit. */
  canonicalize(bytes: Uint8Array, maxBytes: number, maxDepth: number, rule: number, room: Uint8Array): number | Buffer;
  openCanonicalization(maxBytes: number, maxDepth: number, rule: number): NativeStream<Buffer>;
}

/** Small results pass through here into Node's pool of buffers, which is much cheaper than an allocation each. */
const room = new Uint8Array(4095);

/** The RFC 8785 form of a strict JSON document. */
export function canonicalize(bytes: Uint8Array, options?: CanonicalizeOptions): Buffer {
  const rule = bigIntegerRuleOf(options);
  let result: number | Buffer;
  try {
    result = addon<CanonicalizeFunctions>().canonicalize(bytes, maxBytesOf(options), maxDepthOf(options), rule, room);
  } catch (thrown) {
    throw explainRefusal(thrown, options);
  }
  if (typeof result !== 'number') return result;
  const output = Buffer.allocUnsafe(result);
  output.set(room.subarray(0, result));
  return output;
}

/** The RFC 8785 form of a JavaScript value. What JSON cannot hold, such as NaN or a Map, is refused, never changed. */
export function canonicalizeValue(value: unknown, options?: CanonicalizeOptions): Buffer {
  return canonicalize(Buffer.from(stringify(value, options)), options);
}

/** As `canonicalize`, off the event loop. */
export async function canonicalizeAsync(
  source: ByteSource,
  options?: CanonicalizeOptions & StreamOptions,
): Promise<Buffer> {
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
