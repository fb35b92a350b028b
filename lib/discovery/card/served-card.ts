import { AirlockError, canonicalizeValue, parse } from '../../json/index.js';
import { isJsonObject, type JsonObject, type JsonValue } from '../../json/value.js';
import { type Projection, project } from './projection.js';
import { CARD, CARD_KEYS } from './shape.js';
import type { PayloadRule } from './types.js';

/** From the rule that covers least to the one that covers most. */
export const PAYLOAD_RULES: readonly PayloadRule[] = ['pruned', 'spec', 'served'];

export const MAX_CARD_BYTES: number = 4 * 1024 * 1024;
const MAX_CARD_DEPTH = 64;
const JSON_OPTIONS = { maxBytes: MAX_CARD_BYTES, maxDepth: MAX_CARD_DEPTH, declaredKeys: CARD_KEYS };

export function parseCardJson(bytes: Uint8Array): JsonValue {
  return parse(bytes, JSON_OPTIONS);
}

function asServed({ signatures: _, ...value }: JsonObject): Projection {
  return { value, omitted: [], erasesSecurity: false };
}

/** A well-formed card that nothing vouches for yet. Each payload is worked out when first asked for. */
export class ServedCard {
  readonly signatures: readonly JsonValue[];
  readonly whole: JsonObject;
  readonly #projections: Partial<Record<PayloadRule, Projection>>;
  readonly #payloads: Partial<Record<PayloadRule, Buffer>> = {};

  constructor(bytes: Uint8Array) {
    const value = parseCardJson(bytes);
    if (!isJsonObject(value)) throw new AirlockError('card_malformed', 'The card must be a JSON object.');
    const { signatures = null } = value;
    if (signatures !== null && !Array.isArray(signatures)) {
      throw new AirlockError('card_malformed', "The card's signatures must be an array.", { path: 'signatures' });
    }
    this.whole = value;
    this.signatures = signatures ?? [];
    // Projecting checks the types, which must hold whatever rule the signer used.
    this.#projections = { pruned: project(value, CARD, 'pruned') };
  }

  /** The card without `signatures`. */
  get body(): JsonObject {
    return this.projection('served').value;
  }

  projection(rule: PayloadRule): Projection {
    this.#projections[rule] ??= rule === 'served' ? asServed(this.whole) : project(this.whole, CARD, rule);
    return this.#projections[rule];
  }

  /** The RFC 8785 bytes that a signer under this rule signs. */
  payload(rule: PayloadRule): Buffer {
    this.#payloads[rule] ??= canonicalizeValue(this.projection(rule).value, JSON_OPTIONS);
    return this.#payloads[rule];
  }

  /** The value that the payload holds. A projection is that already; the body as served may still have a -0. */
  signedValue(rule: PayloadRule): JsonObject {
    return rule === 'served' ? (parseCardJson(this.payload(rule)) as JsonObject) : this.projection(rule).value;
  }
}
