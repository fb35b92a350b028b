import { LRUCache } from 'lru-cache';
import { AirlockError } from '../../json/error.js';
import { isJsonObject, type JsonObject, type JsonValue } from '../../json/value.js';
import { parseCardJson } from './served-card.js';

export interface Jws {
  readonly kid: string;
  readonly alg: string;
  readonly jku: JsonValue | undefined;
  readonly encodedHeader: string;
  readonly signature: Buffer;
}

/** The unprotected header is never read: anyone can change it. */
export function readJws(entry: JsonValue): Jws | undefined {
  if (!isJsonObject(entry) || typeof entry.protected !== 'string') return undefined;
  const signature = decodeBase64Url(entry.signature);
  const { kid, alg, jku, crit, b64 } = readHeader(entry.protected) ?? {};
  if (signature === undefined || typeof kid !== 'string' || typeof alg !== 'string') return undefined;
  // These change what a signature means, and no A2A signer sets them.
  if (crit !== undefined || b64 === false) return undefined;
  return { kid, alg, jku: jku ?? undefined, encodedHeader: entry.protected, signature };
}

/** A signer writes the same header on every card that it signs with one key. */
let headers: LRUCache<string, JsonObject> | undefined;

function readHeader(encoded: string): JsonObject | undefined {
  headers ??= new LRUCache({ max: 1024, maxSize: 256 * 1024, sizeCalculation: (_, key) => key.length });
  let header = headers.get(encoded);
  if (header === undefined) {
    header = parseHeader(encoded);
    if (header !== undefined) headers.set(encoded, header);
  }
  return header;
}

function parseHeader(encoded: string): JsonObject | undefined {
  const bytes = decodeBase64Url(encoded);
  try {
    const header = bytes && parseCardJson(bytes);
    return isJsonObject(header) ? header : undefined;
  } catch (error) {
    if (error instanceof AirlockError) return undefined;
    throw error;
  }
}

/** Node skips the characters that it does not know, so the text is held to the bytes it gave. */
function decodeBase64Url(text: JsonValue | undefined): Buffer | undefined {
  if (typeof text !== 'string') return undefined;
  const bytes = Buffer.from(text, 'base64url');
  return bytes.toString('base64url') === text ? bytes : undefined;
}
