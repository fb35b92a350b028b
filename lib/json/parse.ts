import { addon } from './addon.js';
import { type JsonOptions, maxBytesOf, maxDepthOf } from './limits.js';
import { explainRefusal } from './refusal.js';
import type { JsonObject, JsonValue } from './value.js';

interface ParseFunctions {
  /** The checked text. In an array when each big integer in it has become a string that starts with the mark. */
  checkJson(bytes: Uint8Array, maxBytes: number, maxDepth: number): string | [string];
}

/** A lone surrogate, so no string of a checked document starts with it. */
const BIG_INTEGER_MARK = 0xdc00;

/** Parses strict JSON. An integer past 2^53 becomes a BigInt, and `__proto__` is an ordinary property. */
export function parse(bytes: Uint8Array, options?: JsonOptions): JsonValue {
  let text: string | [string];
  try {
    text = addon<ParseFunctions>().checkJson(bytes, maxBytesOf(options), maxDepthOf(options));
  } catch (thrown) {
    throw explainRefusal(thrown, options);
  }
  return typeof text === 'string' ? JSON.parse(text) : restoreBigIntegers(JSON.parse(text[0]));
}

// A reviver would do the same several times slower, and by recursion.
function restoreBigIntegers(root: JsonValue): JsonValue {
  const holder: [JsonValue] = [root];
  const pending: (JsonValue[] | JsonObject)[] = [holder];
  const visit = <Key extends string | number>(container: Record<Key, JsonValue>, key: Key): void => {
    const value = container[key];
    if (typeof value === 'object' && value !== null) pending.push(value);
    else if (typeof value === 'string' && value.charCodeAt(0) === BIG_INTEGER_MARK)
      container[key] = BigInt(value.slice(1));
  };
  for (let container = pending.pop(); container !== undefined; container = pending.pop()) {
    if (Array.isArray(container))
      for (let index = 0; index < container.length; index++) visit<number>(container, index);
    else for (const key of Object.keys(container)) visit(container, key);
  }
  return holder[0];
}
