import type { PeerBody, PeerItem, PeerMessage } from '../../a2a/body.js';
import type { ReadOptions } from '../../a2a/read.js';
import { canonicalize, canonicalizeValue, sha256 } from '../../json/index.js';
import { deny, type Result } from '../reasons.js';
import { LARGE_BYTES, partTexts, readRaw } from './source.js';

/** What a body says of itself, without its content. */
export interface BodyHead extends Omit<PeerBody, 'items' | 'message'> {
  readonly message?: Omit<PeerMessage, 'value'>;
  /** False for a call such as GetTask, an empty task list or an empty chunk. */
  readonly hasContent: boolean;
}

/** How much of an artifact's earlier text a chunk that comes alone is screened with. */
export const ARTIFACT_WINDOW_BYTES: number = 8 * 1024;

export interface Examination {
  readonly head: BodyHead;
  readonly rawSha256: string;
  /** The same for a retry whose envelope or layout differs. */
  readonly contentSha256: string | undefined;
  /** The end of a chunk's text. */
  readonly chunkText: Uint8Array | undefined;
  readonly items: readonly PeerItem[] | undefined;
}

export interface ExamineInput extends ReadOptions {
  readonly raw: Uint8Array;
  readonly body: PeerBody | undefined;
  readonly mediaTypes: ReadonlySet<string>;
  /** Whether a body that is not a Message has an id to be deduplicated by. */
  readonly hasDeliveryId: boolean;
}

const KEEP_INTEGERS = { bigIntegers: 'keep' } as const;

export function headOf({ items, message, ...rest }: PeerBody): BodyHead {
  const hasContent = items.length > 0;
  if (message === undefined) return { hasContent, ...rest };
  const { value: _content, ...about } = message;
  return { hasContent, message: about, ...rest };
}

function contentDigest(body: PeerBody, { raw, hasDeliveryId }: ExamineInput): string | undefined {
  if (body.message === undefined && !hasDeliveryId) return undefined;
  if (body.message !== undefined && body.dialect !== 'bare') {
    return sha256(canonicalizeValue(body.message.value, KEEP_INTEGERS));
  }
  return sha256(canonicalize(raw, KEEP_INTEGERS));
}

/** Ingress's look at the bytes: whether they are an A2A body with admitted parts, and what identifies them. */
export function examine(input: ExamineInput): Result<Examination> {
  const { raw, mediaTypes } = input;
  const body = input.body ?? readRaw(raw, input);
  for (const { isPart, part, origin } of body.items) {
    if (isPart && !mediaTypes.has(part.mediaType)) {
      return deny('media_type_not_allowed', `${origin} has a media type that is not admitted`);
    }
  }
  const chunkText = body.chunk === undefined ? '' : partTexts(body.items).join('').slice(-ARTIFACT_WINDOW_BYTES);
  return {
    head: headOf(body),
    rawSha256: sha256(raw),
    contentSha256: contentDigest(body, input),
    chunkText: chunkText === '' ? undefined : Buffer.from(chunkText.toWellFormed()),
    items: raw.length < LARGE_BYTES ? body.items : undefined,
  };
}
