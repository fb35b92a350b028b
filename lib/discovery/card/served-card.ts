import { AirlockError, canonicalize, canonicalizeValue, parse } from '../../json/index.js';
import { isJsonObject, type JsonObject, type JsonValue } from '../../json/value.js';
import { type Projection, project } from './projection.js';
import { CARD, CARD_KEYS } from './shape.js';
import type { PayloadRule } from './types.js';

/** From the rule that covers least to the one that covers most. */
export const PAYLOAD_RULES: readonly PayloadRule[] = ['pruned', 'spec', 'served'];

export const MAX_CARD_BYTES: number = 4 * 1024 * 1024;
const MAX_CARD_DEPTH = 64;
const MIN_BYTES_TO_CUT = 1024;
const COMMA = 0x2c;
const JSON_OPTIONS = { maxBytes: MAX_CARD_BYTES, maxDepth: MAX_CARD_DEPTH, declaredKeys: CARD_KEYS };

export function parseCardJson(bytes: Uint8Array): JsonValue {
  return parse(bytes, JSON_OPTIONS);
}

function asServed({ signatures: _, ...value }: JsonObject): Projection {
  return { value, omitted: [], erasesSecurity: false, isVerbatim: true };
}

/** A well-formed card that nothing vouches for yet. Each payload is worked out when first asked for. */
export class ServedCard {
  readonly signatures: readonly JsonValue[];
  readonly whole: JsonObject;
  readonly #bytes: Uint8Array;
  readonly #projections: Partial<Record<PayloadRule, Projection>>;
  readonly #payloads: Partial<Record<PayloadRule, Buffer>> = {};

  constructor(bytes: Uint8Array) {
    const value = parseCardJson(bytes);
    if (!isJsonObject(value)) throw new AirlockError('card_malformed', 'The card must be a JSON object.');
    const { signatures = null } = value;
    if (signatures !== null && !Array.isArray(signatures)) {
      throw new AirlockError('card_malformed', "The card's signatures must be an array.", { path: 'signatures' });
    }
    this.#bytes = bytes;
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
    const { value, isVerbatim } = this.projection(rule);
    this.#payloads[rule] ??= (isVerbatim && this.#cutSignatures()) || canonicalizeValue(value, JSON_OPTIONS);
    return this.#payloads[rule];
  }

  /** The canonical form of the bytes without `signatures`, which saves writing a large card out again. */
  #cutSignatures(): Buffer | undefined {
    if (this.signatures.length === 0 || this.#bytes.length < MIN_BYTES_TO_CUT) return undefined;
    const canonical = canonicalize(this.#bytes, JSON_OPTIONS);
    const member = canonicalizeValue({ signatures: this.signatures }, JSON_OPTIONS).subarray(1, -1);
    // The card's own member is certain to be there, so a match that is the only one is that.
    const start = canonical.indexOf(member);
    if (canonical[start - 1] !== COMMA || canonical.includes(member, start + 1)) return undefined;
    return canonical.copyWithin(start - 1, start + member.length).subarray(0, -member.length - 1);
  }

  /** The value that the payload holds. A projection is that already; the body as served may still have a -0. */
  signedValue(rule: PayloadRule): JsonObject {
    return rule === 'served' ? (parseCardJson(this.payload(rule)) as JsonObject) : this.projection(rule).value;
  }
}
