import { type Static, type TSchema, type TString, Type } from '@sinclair/typebox';
import { type TypeCheck, TypeCompiler, type ValueError } from '@sinclair/typebox/compiler';
import { AirlockError } from '../json/error.js';
import { parse } from '../json/index.js';
import { formatPath, formatWholePath, type PathStep } from '../json/path.js';
import { compileWriter } from './canonical-writer.js';
import { TIME_PATTERN } from './time.js';

/** One schema gives a signed document its type, its writer, its check and its published JSON Schema. */
export interface Document<T> {
  readonly schema: TSchema;
  /** The RFC 8785 bytes of a value of the right type. Patterns and bounds are left to `check` and `read`. */
  write(value: T): Buffer;
  /** Parses strictly and checks. Throws AirlockError `invalid_document`, naming the field and never a value. */
  read(bytes: Uint8Array): T;
  check(value: unknown): T;
  /** Compiles now what the first `write` and `check` would. */
  prepare(): void;
}

// Lengths are bounds, not counted repeats: V8 matches a plain loop faster.
export const Digest: TString = Type.String({
  pattern: '^[0-9a-f]+$',
  minLength: 64,
  maxLength: 64,
  description: 'a SHA-256 digest, as 64 lower-case hexadecimal digits',
});
export const Timestamp: TString = Type.String({
  pattern: TIME_PATTERN.source,
  description: 'an RFC 3339 time with an offset',
});
export const Uuid: TString = Type.String({
  pattern: '^[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}$',
  description: 'a UUID in lower case',
});
export const Identifier: TString = Type.String({
  pattern: '^[!-~]+$',
  maxLength: 256,
  description: 'an identifier of 1 to 256 printable ASCII characters without spaces',
});

/** The names of all the members that a schema mentions. Any other key in a document may be peer text. */
function memberNames(schema: TSchema): Set<string> {
  const names = new Set<string>();
  JSON.stringify(schema, (key, item) => {
    if (key === 'properties') for (const name of Object.keys(item)) names.add(name);
    return item;
  });
  return names;
}

function stepsTo(root: unknown, pointer: string): PathStep[] {
  let container = root;
  return pointer
    .split('/')
    .slice(1)
    .map((escaped) => {
      const key = escaped.replaceAll('~1', '/').replaceAll('~0', '~');
      const members = Object(container);
      container = members[key];
      return Array.isArray(members) ? Number(key) : { key, position: Object.keys(members).indexOf(key) };
    });
}

/** TypeBox's own messages quote the schema, never the value. */
function expectation({ schema, message, value }: ValueError): string {
  if (value === undefined) return 'is missing';
  if (message === 'Unexpected property') return 'is not a known field';
  const choices: unknown[] | undefined = schema.anyOf?.map((arm: TSchema) => arm.const);
  if (choices?.every((choice) => choice !== undefined)) return `must be one of ${choices.join(', ')}`;
  if (schema.pattern !== undefined && schema.description !== undefined) return `must be ${schema.description}`;
  return `is wrong: ${message.replace('Expected', 'expected')}`;
}

/**
 * Nothing is compiled until it is first used, so a document costs nothing at import. An error in a document that the
 * operator writes names any key; in any other, an unknown key may be peer text, and shows as its position.
 */
export function defineDocument<Schema extends TSchema>(
  schema: Schema,
  author: 'operator' | 'anyone' = 'anyone',
): Document<Static<Schema>> {
  let writer: ((value: unknown) => Buffer) | undefined;
  let checker: TypeCheck<Schema> | undefined;
  let parseOptions: { readonly declaredKeys: ReadonlySet<string> } | undefined;

  function check(value: unknown): Static<Schema> {
    checker ??= TypeCompiler.Compile(schema);
    if (checker.Check(value)) return value;
    const error = checker.Errors(value).First() as ValueError;
    const steps = stepsTo(value, error.path);
    const path = author === 'operator' ? formatWholePath(steps) : formatPath(steps, memberNames(schema));
    throw new AirlockError('invalid_document', `${path || 'The document'} ${expectation(error)}`, { path });
  }

  function read(bytes: Uint8Array): Static<Schema> {
    parseOptions ??= { declaredKeys: memberNames(schema) };
    let value: unknown;
    try {
      value = parse(bytes, parseOptions);
    } catch (error) {
      if (!(error instanceof AirlockError && error.path !== undefined)) throw error;
      throw new AirlockError('invalid_document', `The document is not strict JSON: ${error.message}`, error);
    }
    return check(value);
  }

  function write(value: Static<Schema>): Buffer {
    writer ??= compileWriter(schema);
    return writer(value);
  }

  function prepare(): void {
    writer ??= compileWriter(schema);
    checker ??= TypeCompiler.Compile(schema);
  }

  return { schema, write, read, check, prepare };
}
