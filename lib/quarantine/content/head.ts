import type { ReadOptions } from '../../a2a/read.js';
import { deny, type Result } from '../reasons.js';
import type { BodyHead } from './examine.js';
import { runContent } from './run.js';

/** What a body says of itself, for a caller that needs its ids to choose a work scope. */
export async function readHead(
  bytes: Uint8Array,
  { maxBytes, ...options }: ReadOptions & { readonly maxBytes: number },
): Promise<Result<BodyHead>> {
  if (bytes.length > maxBytes) return deny('too_large', `The body is over ${maxBytes} bytes`);
  return runContent('head', { raw: bytes, ...options }, bytes.length);
}
