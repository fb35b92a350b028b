import type { PeerBody } from '../../a2a/body.js';
import type { ReadOptions } from '../../a2a/read.js';
import { attempt, isDenial, type Result } from '../reasons.js';
import { type BodyHead, headOf } from './examine.js';
import { runContent } from './run.js';
import { LARGE_BYTES, readRaw } from './source.js';

export interface ReadBytes {
  readonly bytes: Buffer;
  readonly head: BodyHead;
  /** For ingress, so that it need not parse the bytes again. A large body stays in the thread that read it. */
  readonly body: PeerBody | undefined;
}

/** What a body says of itself, for a caller that needs its ids to choose a work scope. */
export async function readHead(bytes: Buffer, options: ReadOptions): Promise<Result<ReadBytes>> {
  if (bytes.length >= LARGE_BYTES) {
    const head = await runContent('head', { raw: bytes, ...options }, bytes.length);
    return isDenial(head) ? head : { bytes, head, body: undefined };
  }
  return attempt(() => {
    const body = readRaw(bytes, options);
    return { bytes, head: headOf(body), body };
  });
}
