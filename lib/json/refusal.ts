import { AirlockError } from './error.js';
import { type JsonOptions, maxBytesOf, maxDepthOf } from './limits.js';
import { formatPath } from './path.js';

export type JsonErrorCode =
  | 'invalid_json'
  | 'invalid_utf8'
  | 'lone_surrogate'
  | 'duplicate_key'
  | 'number_out_of_range'
  | 'unsafe_integer'
  | 'too_deep'
  | 'too_large'
  | 'unsupported_value';

/** What the addon throws for a document that it refuses. */
interface Refusal {
  readonly problem: number;
  readonly offset: number;
  /** The JSON text of a `PathStep[]`. */
  readonly steps: string;
}

/** In the order of `Problem` in native/json/failure.h, which starts with "none". */
const PROBLEMS: readonly (readonly [JsonErrorCode, string] | undefined)[] = [
  undefined,
  ['invalid_json', 'The JSON ends before it is complete'],
  ['invalid_json', 'The input holds no JSON value'],
  [
    'invalid_json',
    'Expected a JSON value (JSON has no NaN, Infinity, comments, code fences, trailing commas or single quotes)',
  ],
  ['invalid_json', 'Expected a key in double quotes (JSON has no comments, trailing commas or single quotes)'],
  ['invalid_json', 'Expected a colon after the key'],
  ['invalid_json', 'Expected a comma or the closing bracket'],
  ['invalid_json', 'More follows the end of the JSON value'],
  ['invalid_json', 'A string holds a line break, tab or other control character that is not escaped'],
  ['invalid_json', 'A string holds a backslash that begins no valid escape'],
  ['invalid_json', 'A number lacks a digit or has a leading zero'],
  ['invalid_utf8', 'The text is not valid UTF-8'],
  ['invalid_utf8', 'The text must be UTF-8, but looks like UTF-16, UTF-32 or binary data'],
  ['lone_surrogate', 'A string holds half of a surrogate pair'],
  ['duplicate_key', 'An object has a duplicate key'],
  ['number_out_of_range', 'A number is too large for a double'],
  ['number_out_of_range', 'A number is longer than 2,048 characters'],
  ['unsafe_integer', "RFC 8785 would turn an integer into another one (set bigIntegers to 'keep' or 'round')"],
  ['too_deep', 'The JSON is nested deeper than the limit'],
  ['too_large', 'The input is larger than the limit'],
];

/** Turns the addon's refusal of a document into an AirlockError with no peer text. Anything else is returned as it is. */
export function explainRefusal(thrown: unknown, options: JsonOptions | undefined): unknown {
  // An error of the caller's source or getter may have a `problem` of its own.
  const problem = thrown instanceof Error ? undefined : (thrown as Partial<Refusal> | undefined)?.problem;
  const explanation = typeof problem === 'number' ? PROBLEMS[problem] : undefined;
  if (explanation === undefined) return thrown;
  const [code, cause] = explanation;
  const { offset, steps } = thrown as Refusal;
  const path = formatPath(JSON.parse(steps), options?.declaredKeys);
  let message = `${cause}, at byte ${offset}${path === '' ? '' : ` (${path})`}.`;
  if (code === 'too_large') message = `${cause} of ${maxBytesOf(options)} bytes.`;
  if (code === 'too_deep') message = `${cause} of ${maxDepthOf(options)} levels, at byte ${offset}.`;
  return new AirlockError(code, message, { offset, path });
}
