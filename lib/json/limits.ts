import { AirlockError } from './error.js';
import type { DeclaredKeys } from './path.js';

export interface JsonOptions {
  /** Default 64 MiB. Nothing over 500 MiB is read, whatever this says. */
  readonly maxBytes?: number | undefined;
  /** How many arrays and objects may be open at once. Default 256. */
  readonly maxDepth?: number | undefined;
  /** Keys that an error's path may show. Any other is peer text, and shows as its position. */
  readonly declaredKeys?: DeclaredKeys | undefined;
}

const DEFAULT_MAX_BYTES = 64 * 2 ** 20;
export const DEFAULT_MAX_DEPTH: number = 256;
/** The addon's own ceiling on size. No document can be deeper than it is long. */
const CEILING = 500 * 2 ** 20;

export function maxBytesOf(options: JsonOptions | undefined): number {
  return checkLimit('maxBytes', options?.maxBytes ?? DEFAULT_MAX_BYTES);
}

export function maxDepthOf(options: JsonOptions | undefined): number {
  return checkLimit('maxDepth', options?.maxDepth ?? DEFAULT_MAX_DEPTH);
}

function checkLimit(name: string, limit: number): number {
  if (limit >= 0 && Math.floor(limit) === limit) return Math.min(limit, CEILING);
  throw new AirlockError('invalid_option', `${name} must be a whole number, zero or more.`);
}
