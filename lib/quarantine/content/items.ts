// A projection and its fragment hold the same items in the same canonical bytes. The addon writes those once, and
// seals them without making a JavaScript string of each.
import { headerAttributes, type SealHeader } from '../../boundary/seal.js';
import { addon } from '../../json/addon.js';
import type { ProjectedItems } from '../documents.js';
import { joinBytes } from './source.js';

interface ItemFunctions {
  /** Gives how many bytes it wrote to `room`, or a new Buffer if they did not fit. */
  writeItems(artifactRefs: string[], facts: string[], requests: string[], room: Buffer): number | Buffer;
  sealItems(members: Uint8Array, attributes: string): string | undefined;
}

/** A document's bytes on each side of its member `projection`. */
export interface Frame {
  readonly before: Buffer;
  readonly after: Buffer;
}

export const NO_ITEMS: ProjectedItems = { facts: [], requests: [], artifact_refs: [] };

// It cannot occur within a string, where a quote is escaped.
const NO_ITEMS_MEMBER = Buffer.from('"projection":{"artifact_refs":[],"facts":[],"requests":[]}');

/** Takes a document that was written with `NO_ITEMS`. */
export function frameOf(document: Buffer): Frame {
  const at = document.indexOf(NO_ITEMS_MEMBER);
  return { before: document.subarray(0, at), after: document.subarray(at + NO_ITEMS_MEMBER.length) };
}

let room: Buffer | undefined;

export function withItems({ before, after }: Frame, items: ProjectedItems): Buffer {
  room ??= Buffer.allocUnsafe(64 * 1024);
  const written = addon<ItemFunctions>().writeItems(items.artifact_refs, items.facts, items.requests, room);
  return joinBytes([before, typeof written === 'number' ? room.subarray(0, written) : written, after]);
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
