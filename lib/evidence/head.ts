import { type Static, Type } from '@sinclair/typebox';
import { Digest, type Document, defineDocument, Identifier } from './document.js';

export const HEAD_VERSION = 'a2a-airlock.batch-head.v1';

/** The most receipts that share one signature. */
export const MAX_TREE_SIZE = 65_536;

const HeadSchema = Type.Object(
  {
    schema_version: Type.Literal(HEAD_VERSION),
    stage: Identifier,
    key_id: Digest,
    tree_size: Type.Integer({ minimum: 1, maximum: MAX_TREE_SIZE }),
    root_sha256: Digest,
  },
  { additionalProperties: false },
);
export type Head = Static<typeof HeadSchema>;

/** What a stage signs in place of a batch of receipts. */
export const HeadDocument: Document<Head> = defineDocument(HeadSchema);

const OPENING = '{"key_id":"';

/**
 * The head that these bytes are, if they are one. Heads and receipts are signed by the same key, so this one function
 * tells them apart for both. Only the canonical form counts, which rules a receipt out within a few bytes.
 */
export function asHead(payload: Uint8Array): Head | undefined {
  for (let at = 0; at < OPENING.length; at++) {
    if (payload[at] !== OPENING.charCodeAt(at)) return undefined;
  }
  try {
    const head = HeadDocument.read(payload);
    return HeadDocument.write(head).equals(payload) ? head : undefined;
  } catch {
    return undefined;
  }
}
