import { AirlockError } from '../../json/error.js';
import { extendPath, type PathStep } from '../../json/path.js';
import { isJsonObject, type JsonObject, type JsonValue } from '../../json/value.js';
import { CARD_KEYS, type Field, type MessageShape, type Shape } from './shape.js';

/** A card as one payload rule sees it: declared fields only, in camelCase, with their types checked. */
export interface Projection {
  readonly value: JsonObject;
  /** The outermost paths of what was left out. */
  readonly omitted: readonly string[];
  /** Whether something left out said how to authenticate, rather than restating a default. */
  readonly erasesSecurity: boolean;
  /** True only if nothing was left out, respelled or added, so that `value` is the card as served. */
  readonly isVerbatim: boolean;
}

const SECURITY_FIELD = /^security(?:_?(?:schemes|requirements))?$/i;
const TYPE_NAMES = {
  string: 'a string',
  boolean: 'true or false',
  list: 'an array',
  map: 'an object',
  struct: 'an object',
  message: 'an object',
} as const;

/**
 * Throws where the SDKs would coerce a type or pick one of two readings. Recursion is bounded by the depth at which
 * cards are parsed.
 */
export function project(card: JsonObject, shape: MessageShape, rule: 'spec' | 'pruned'): Projection {
  const projector = new Projector(rule === 'pruned');
  const value = projector.message(card, shape);
  const { omitted, erasesSecurity, respells } = projector;
  return { value, omitted, erasesSecurity, isVerbatim: rule === 'pruned' && omitted.length === 0 && !respells };
}

class Projector {
  readonly omitted: string[] = [];
  erasesSecurity = false;
  respells = false;
  readonly #prunes: boolean;
  readonly #path: PathStep[] = [];
  /** The text of each start of the path that has been asked for, so that siblings share their parent's. */
  readonly #written: string[] = [];

  constructor(prunes: boolean) {
    this.#prunes = prunes;
  }

  message(object: JsonObject, shape: MessageShape): JsonObject {
    const result: JsonObject = {};
    let position = -1;
    let fieldsSet = 0;
    for (const key in object) {
      position++;
      if (key === 'signatures' && this.#path.length === 0) continue;
      const served = object[key] as JsonValue;
      const field = shape.fields.get(key);
      // Most fields are plain text under their own name, with nothing to refuse or leave out.
      if (
        typeof served === 'string' &&
        served !== '' &&
        field?.shape.kind === 'string' &&
        key === field.name &&
        !shape.oneOf
      ) {
        result[key] = served;
        continue;
      }
      const mark = this.#enter({ key, position });
      if (field === undefined || served === null) {
        this.#omit(mark, !isEmpty(served));
      } else {
        if (key !== field.name && Object.hasOwn(object, field.name)) this.#refuseAmbiguity('has two spellings');
        this.respells ||= key !== field.name;
        if (++fieldsSet > 1 && shape.oneOf) this.#refuseAmbiguity('is a second choice where only one is allowed');
        const value = this.#value(served, field.shape);
        if (this.#keeps(field, value)) result[field.name] = value;
        else this.#omit(mark, field.shape.kind === 'message');
      }
      this.#leave();
    }
    // ProtoJSON writers leave out a required field that has its default value, but it is signed all the same.
    if (!this.#prunes) for (const field of shape.required) result[field.name] ??= defaultValue(field.shape);
    return result;
  }

  #keeps(field: Field, value: JsonValue): boolean {
    if (value === false) return field.presence !== 'implicit';
    return (!this.#prunes && field.presence !== 'implicit') || !isEmpty(value);
  }

  /** Without a shape, the value is free-form JSON inside an extension's parameters. */
  #value(value: JsonValue, shape: Shape | undefined): JsonValue {
    if (shape === undefined) {
      if (Array.isArray(value)) return this.#list(value, undefined);
      if (isJsonObject(value)) return this.#map(value, undefined);
      // RFC 8785 drops the sign of zero, so no signature covers it.
      return Object.is(value, -0) ? 0 : value;
    }
    if (typeof value === shape.kind) return value;
    if (shape.kind === 'list' && Array.isArray(value)) return this.#list(value, shape.item);
    if (isJsonObject(value)) {
      if (shape.kind === 'message') return this.message(value, shape);
      if (shape.kind === 'map') return this.#map(value, shape.item);
      if (shape.kind === 'struct') return this.#map(value, undefined);
    }
    const path = this.#here();
    throw new AirlockError('card_malformed', `The card's ${path} must be ${TYPE_NAMES[shape.kind]}.`, { path });
  }

  #list(items: JsonValue[], shape: Shape | undefined): JsonValue[] {
    // Most lists are tags or media types, with nothing to refuse or prune.
    if (shape?.kind === 'string' && items.every((item) => typeof item === 'string' && item !== '')) return items;
    const result: JsonValue[] = [];
    for (let index = 0; index < items.length; index++) {
      const value = this.#entry(index, items[index] as JsonValue, shape);
      if (value !== undefined) result.push(value);
    }
    return result;
  }

  #map(object: JsonObject, shape: Shape | undefined): JsonObject {
    let result: JsonObject = {};
    let position = 0;
    for (const key in object) {
      const value = this.#entry({ key, position: position++ }, object[key] as JsonValue, shape);
      if (value === undefined) continue;
      // Assigning would take this key for the prototype.
      if (key === '__proto__') result = { ...result, [key]: value };
      else result[key] = value;
    }
    return result;
  }

  #entry(step: PathStep, served: JsonValue, shape: Shape | undefined): JsonValue | undefined {
    const mark = this.#enter(step);
    const value = this.#value(served, shape);
    const pruned = this.#prunes && isEmpty(value);
    if (pruned) this.#omit(mark, true);
    this.#leave();
    return pruned ? undefined : value;
  }

  /** Returns the mark from which omissions inside this step will be recorded. */
  #enter(step: PathStep): number {
    this.#path.push(step);
    return this.omitted.length;
  }

  #leave(): void {
    if (this.#written.length === this.#path.length) this.#written.pop();
    this.#path.pop();
  }

  #omit(mark: number, losesMeaning: boolean): void {
    this.omitted.length = mark;
    this.omitted.push(this.#here());
    if (!losesMeaning || this.erasesSecurity) return;
    this.erasesSecurity = SECURITY_FIELD.test(this.#keyAt(this.#keyAt(0) === 'skills' ? 2 : 0));
  }

  #keyAt(depth: number): string {
    const step = this.#path[depth];
    return typeof step === 'object' ? step.key : '';
  }

  #here(): string {
    let text = this.#written.at(-1) ?? '';
    for (let depth = this.#written.length; depth < this.#path.length; depth++) {
      text = extendPath(text, this.#path[depth] as PathStep, CARD_KEYS);
      this.#written.push(text);
    }
    return text;
  }

  #refuseAmbiguity(problem: string): never {
    const path = this.#here();
    throw new AirlockError('card_ambiguous', `The card's ${path} ${problem}.`, { path });
  }
}

function isEmpty(value: JsonValue): boolean {
  if (typeof value !== 'object') return value === '';
  if (Array.isArray(value)) return value.length === 0;
  for (const _ in value) return false;
  return true;
}

function defaultValue(shape: Shape): JsonValue {
  if (shape.kind === 'string') return '';
  return shape.kind === 'list' ? [] : {};
}
