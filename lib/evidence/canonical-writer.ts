// fast-json-stringify writes members in the order of the schema, and strings and numbers as RFC 8785 does.
// Given a schema whose members are sorted, it therefore writes the canonical form.
import type { TSchema, TString } from '@sinclair/typebox';
import type fastJsonStringify from 'fast-json-stringify';
import { canonicalizeValue } from '../json/index.js';
import { requireLazily } from '../json/package-root.js';

/** A schema cut down to what decides the output. */
interface Shape {
  readonly type: string;
  readonly nullable?: boolean;
  readonly const?: unknown;
  readonly format?: 'unsafe';
  readonly items?: Shape;
  readonly properties?: Record<string, Shape>;
  readonly required?: string[];
}

const SCALAR_TYPES = ['string', 'number', 'integer', 'boolean', 'null'];

const NEEDS_NO_ESCAPE = Symbol('needs no escape');

/**
 * Marks a string whose pattern admits no quote, backslash or control character, so that it is written unexamined.
 * Only for a document whose every such value was made in this process or has passed `read`.
 */
export function needsNoEscape(schema: TString): TString {
  return { ...schema, [NEEDS_NO_ESCAPE]: true };
}

function objectShape(schema: TSchema): Shape | undefined {
  if (schema.properties === undefined || schema.additionalProperties) return undefined;
  const names = Object.keys(schema.properties).sort();
  const properties: Record<string, Shape> = {};
  for (const name of names) {
    const shape = fixedShape(schema.properties[name]);
    // JavaScript lists integer keys first, and every object seems to have its prototype's members.
    if (shape === undefined || /^\d+$/.test(name) || name in Object.prototype) return undefined;
    properties[name] = shape;
  }
  // The library moves required members to the front, so it is told only of those that are there already.
  const firstOptional = names.findIndex((name) => !schema.required?.includes(name));
  return { type: 'object', properties, required: firstOptional < 0 ? names : names.slice(0, firstOptional) };
}

/** A union has a fixed shape if its arms differ only in their values, as literals do, or in being null. */
function unionShape(arms: readonly TSchema[]): Shape | undefined {
  const shapes = arms.filter((arm) => arm.type !== 'null').map((arm) => fixedShape({ ...arm, const: undefined }));
  const [first] = shapes;
  if (first === undefined || shapes.some((shape) => JSON.stringify(shape) !== JSON.stringify(first))) return undefined;
  return shapes.length < arms.length ? { ...first, nullable: true } : first;
}

/** Undefined when the order of members depends on the value: a record, or a union of different objects. */
function fixedShape(schema: TSchema): Shape | undefined {
  if (schema.anyOf !== undefined) return unionShape(schema.anyOf);
  if (schema.type === 'object') return objectShape(schema);
  if (schema.type === 'array') {
    const items = schema.items && fixedShape(schema.items);
    return items && { type: 'array', items };
  }
  if (!SCALAR_TYPES.includes(schema.type)) return undefined;
  if (schema.const !== undefined) return { type: schema.type, const: schema.const };
  return NEEDS_NO_ESCAPE in schema ? { type: schema.type, format: 'unsafe' } : { type: schema.type };
}

/** A function that gives the RFC 8785 bytes of any value that fits the schema. */
export function compileWriter(schema: TSchema): (value: unknown) => Buffer {
  const shape = fixedShape(schema);
  if (shape === undefined) return (value) => canonicalizeValue(value);
  const build: typeof fastJsonStringify = requireLazily('fast-json-stringify');
  const stringify = build(shape as fastJsonStringify.AnySchema);
  return (value) => Buffer.from(stringify(value));
}
