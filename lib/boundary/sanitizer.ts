import { createHash, randomBytes } from 'node:crypto';
import { addon } from '../json/addon.js';
import { type JsonOptions, maxBytesOf, maxDepthOf } from '../json/limits.js';
import { explainRefusal } from '../json/refusal.js';
import { stringify } from '../json/stringify.js';
import type { JsonValue } from '../json/value.js';
import { checkKeys, invalidOption } from './options.js';

/** In the order of `Kind` in native/text/redact.h. */
export const REDACTION_KINDS = Object.freeze([
  'api_key',
  'bearer_token',
  'password',
  'private_key',
  'card',
  'email',
  'iban',
  'national_id',
  'passport',
  'phone',
] as const);

export type RedactionKind = (typeof REDACTION_KINDS)[number];

export const CREDENTIAL_KINDS: readonly RedactionKind[] = Object.freeze(REDACTION_KINDS.slice(0, 4));

export interface RedactionOptions {
  /** At least 16 secret bytes. Without it a random key is made, and pseudonyms last only as long as this object. */
  readonly key?: Uint8Array | string;
  /** The kinds to redact: all by default, and none for `[]`. */
  readonly kinds?: readonly RedactionKind[];
}

export interface Sanitized {
  readonly text: string;
  readonly redactions: RedactionKind[];
  /** Cleaning can join what a screen of the original saw apart, so changed text is screened again. */
  readonly changed: boolean;
}

type NativeResult = [text: string, kinds: number];

interface SanitizerFunctions {
  /** Nothing when the text needs no change. */
  sanitizeText(text: string, tenant: string, kinds: number, key: Uint8Array): NativeResult | undefined;
  sanitizeJson(
    json: string,
    tenant: string,
    kinds: number,
    key: Uint8Array,
    maxBytes: number,
    maxDepth: number,
  ): NativeResult;
}

const MIN_KEY_BYTES = 16;

/** Redaction settings as the addon takes them. */
export interface Redaction {
  readonly key: Uint8Array;
  readonly kinds: number;
}

export function prepareRedaction(options: RedactionOptions): Redaction {
  checkKeys('redaction', options, ['key', 'kinds']);
  const { key = randomBytes(32), kinds = REDACTION_KINDS } = options;
  if (!(typeof key === 'string' || key instanceof Uint8Array) || Buffer.byteLength(key) < MIN_KEY_BYTES) {
    throw invalidOption(`redaction.key must be at least ${MIN_KEY_BYTES} bytes.`);
  }
  if (!Array.isArray(kinds) || !kinds.every((kind) => REDACTION_KINDS.includes(kind))) {
    throw invalidOption(`redaction.kinds must be a list drawn from: ${REDACTION_KINDS.join(', ')}.`);
  }
  return {
    key: createHash('sha256').update(key).digest(),
    kinds: kinds.reduce((set, kind) => set | (1 << REDACTION_KINDS.indexOf(kind)), 0),
  };
}

export function kindsIn(set: number): RedactionKind[] {
  return set === 0 ? [] : REDACTION_KINDS.filter((_, bit) => (set >> bit) & 1);
}

/** Removes invisible characters and replaces identifiers by pseudonyms. It does not screen. */
export class Sanitizer {
  readonly #redaction: Redaction;

  constructor(options: RedactionOptions = {}) {
    this.#redaction = prepareRedaction(options);
  }

  text(text: string, tenant: string): Sanitized {
    const result = addon<SanitizerFunctions>().sanitizeText(text, tenant, this.#redaction.kinds, this.#redaction.key);
    if (result === undefined) return { text: text.toWellFormed(), redactions: [], changed: false };
    return { text: result[0], redactions: kindsIn(result[1]), changed: true };
  }

  /** Compact JSON with its keys in their order. A key that had to change gains its position, so none collide. */
  json(value: JsonValue, tenant: string, options?: JsonOptions): Sanitized {
    const { kinds, key } = this.#redaction;
    const { sanitizeJson } = addon<SanitizerFunctions>();
    try {
      const json = stringify(value, options);
      const result = sanitizeJson(json, tenant, kinds, key, maxBytesOf(options), maxDepthOf(options));
      return { text: result[0], redactions: kindsIn(result[1]), changed: result[0] !== json };
    } catch (thrown) {
      throw explainRefusal(thrown, options);
    }
  }
}
