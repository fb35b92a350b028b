// A projection and its fragment hold the same items in the same canonical bytes. Those are written once, and the
// addon seals them without making a JavaScript string of each.
import { headerAttributes, type SealHeader } from '../../boundary/seal.js';
import { addon } from '../../json/addon.js';
import { canonicalizeValue } from '../../json/index.js';
import type { ProjectedItems } from '../documents.js';
import { joinBytes } from './source.js';

interface ItemFunctions {
  sealItems(members: Uint8Array, attributes: string): string | undefined;
}

/** A document's bytes on each side of its member `projection`. */
export interface Frame {
  readonly before: Buffer;
  readonly after: Buffer;
}

export const NO_ITEMS: ProjectedItems = { facts: [], requests: [], artifact_refs: [] };

export const ORIGINS_MEMBER: Buffer = Buffer.from('"origins":[');

// It cannot occur within a string, where a quote is escaped.
const NO_ITEMS_MEMBER = Buffer.from('"projection":{"artifact_refs":[],"facts":[],"requests":[]}');

/** Takes a document that was written with `NO_ITEMS`. */
export function frameOf(document: Buffer): Frame {
  const at = document.indexOf(NO_ITEMS_MEMBER);
  return { before: document.subarray(0, at), after: document.subarray(at + NO_ITEMS_MEMBER.length) };
}

const MEMBER_NAME = Buffer.from('"projection":');
/** Escapes can make items several times the size of the message that they came in. */
const ANY_SIZE = { maxBytes: Number.POSITIVE_INFINITY };

export function withItems({ before, after }: Frame, items: ProjectedItems): Buffer {
  return joinBytes([before, MEMBER_NAME, canonicalizeValue(items, ANY_SIZE), after]);
}

/** What lies between the frame's two sides, if the document has them. */
export function insideOf({ before, after }: Frame, document: Uint8Array): Uint8Array | undefined {
  const end = document.length - after.length;
  const isFramed =
    end >= before.length && before.compare(document, 0, before.length) === 0 && after.compare(document, end) === 0;
  return isFramed ? document.subarray(before.length, end) : undefined;
}

/** Seals the members `origins` and `projection` as a JSON array with one part to a line, if they are in order. */
export function sealItems(members: Uint8Array, header: SealHeader): string | undefined {
  return addon<ItemFunctions>().sealItems(members, headerAttributes(header));
}
