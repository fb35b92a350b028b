import type { Dialect, Direction, PeerBody, PeerItem } from '../../a2a/body.js';
import { A2A_KEYS } from '../../a2a/keys.js';
import { type ReadOptions, readBody } from '../../a2a/read.js';
import { parse } from '../../json/index.js';

/** From this size on, work on a message's content leaves the event loop for a worker thread. */
export const LARGE_BYTES: number = 256 * 1024;

/** One body's exact bytes, and how ingress read them. */
export interface Source {
  readonly raw: Uint8Array;
  readonly dialect: Dialect;
  readonly direction: Direction;
  /** Kept from ingress, where that spares a second parse. */
  readonly items?: readonly PeerItem[] | undefined;
}

const PARSE_OPTIONS = { declaredKeys: A2A_KEYS };

export function readRaw(raw: Uint8Array, options: ReadOptions): PeerBody {
  return readBody(parse(raw, PARSE_OPTIONS), options);
}

const itemsIn = (source: Source): readonly PeerItem[] => source.items ?? readRaw(source.raw, source).items;

/** The items of one body, or of the chunks of one artifact with their text joined up again. */
export function itemsOf(sources: readonly Source[]): readonly PeerItem[] {
  if (sources.length === 1) return itemsIn(sources[0] as Source);
  // Each chunk may repeat the artifact's name and description.
  const labels = new Map<string, PeerItem>();
  const parts: PeerItem[] = [];
  for (const item of sources.flatMap(itemsIn)) {
    const { part } = item;
    const last = parts.at(-1);
    if (!item.isPart && part.type === 'text') {
      labels.set(`${item.origin} ${part.text}`, item);
    } else if (part.type === 'text' && last?.part.type === 'text') {
      parts[parts.length - 1] = { ...last, part: { ...last.part, text: last.part.text + part.text } };
    } else {
      parts.push(item);
    }
  }
  return [...labels.values(), ...parts];
}

/** The text of each text part, in order. */
export function partTexts(items: readonly PeerItem[]): string[] {
  const texts: string[] = [];
  for (const { isPart, part } of items) if (isPart && part.type === 'text') texts.push(part.text);
  return texts;
}

/** Joins bytes into a new buffer. A large one is in shared memory, which reaches another thread without a copy. */
export function joinBytes(pieces: readonly Uint8Array[]): Buffer {
  const length = pieces.reduce((total, piece) => total + piece.length, 0);
  if (length < LARGE_BYTES) return Buffer.concat(pieces, length);
  const joined = Buffer.from(new SharedArrayBuffer(length));
  let offset = 0;
  for (const piece of pieces) {
    joined.set(piece, offset);
    offset += piece.length;
  }
  return joined;
}
