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

/** A well-formed card that nothing vouches for yet. Each payload is worked out when first asked for. */
export class ServedCard {
  /** The card without `signatures`. */
  readonly body: JsonObject;
  readonly signatures: readonly JsonValue[];
  readonly #whole: JsonObject;
  readonly #projections: Partial<Record<PayloadRule, Projection>>;
  readonly #payloads: Partial<Record<PayloadRule, Buffer>> = {};

  constructor(bytes: Uint8Array) {
    const value = parseCardJson(bytes);
    if (!isJsonObject(value)) throw new AirlockError('card_malformed', 'The card must be a JSON object.');
    const { signatures = null, ...body } = value;
    if (signatures !== null && !Array.isArray(signatures)) {
      throw new AirlockError('card_malformed', "The card's signatures must be an array.", { path: 'signatures' });
    }
    this.#whole = value;
    this.body = body;
    this.signatures = signatures ?? [];
    // Projecting checks the types, which must hold whatever rule the signer used.
    this.#projections = {
      pruned: project(value, CARD, 'pruned'),
      served: { value: body, omitted: [], erasesSecurity: false },
    };
  }

  projection(rule: PayloadRule): Projection {
    this.#projections[rule] ??= project(this.#whole, CARD, 'spec');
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
