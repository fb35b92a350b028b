import { Type } from '@sinclair/typebox';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Digest, defineDocument, Identifier, Timestamp, Uuid } from '../../lib/evidence/document.js';
import { canonicalize } from '../../lib/json/index.js';

const strict = { additionalProperties: false };
const nullable = (schema: any) => Type.Union([schema, Type.Null()]);
const native = (value: unknown) =>
  canonicalize(Buffer.from(JSON.stringify(value)), { bigIntegers: 'round' }).toString();

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: 'binary-ascii', maxLength: 100, size: 'max' }),
  fc.tuple(fc.string({ unit: 'binary', minLength: 1 }), fc.nat(3000)).map(([part, times]) => part.repeat(times)),
);

describe('write', () => {
  const Item = Type.Object({
    text: Type.String(),
    kind: Type.Union([Type.Literal('fact'), Type.Literal('request'), Type.Null()]),
    a_first: Type.Optional(Type.Boolean()),
  });
  const item = fc.record(
    { text, kind: fc.constantFrom('fact', 'request', null), a_first: fc.boolean() },
    { requiredKeys: ['text', 'kind'] },
  );

  test('equals the native canonical form', () => {
    const document = defineDocument(
      Type.Object({
        version: Type.Literal('v1'),
        size: Type.Integer(),
        ratio: nullable(Type.Number()),
        note: Type.Optional(nullable(Type.String())),
        Upper: Type.Literal(false),
        '\u{1f600}': Type.Optional(Type.Null()),
        '\ufb33': Type.Boolean(),
        texts: Type.Array(Type.String()),
        gaps: nullable(Type.Array(nullable(Type.String()))),
        items: Type.Array(Item),
        inner: nullable(Type.Object({ z: Item, empty: Type.Object({}), b: Type.Optional(Type.Integer()) })),
      }),
    );
    const required = {
      version: fc.constant('v1'),
      size: fc.maxSafeInteger(),
      ratio: fc.option(fc.double({ noNaN: true, noDefaultInfinity: true })),
      Upper: fc.constant(false),
      '\ufb33': fc.boolean(),
      texts: fc.oneof(fc.array(text), fc.array(fc.string({ unit: 'binary' }), { minLength: 130, maxLength: 140 })),
      gaps: fc.option(fc.array(fc.option(text))),
      items: fc.array(item, { maxLength: 3 }),
      inner: fc.option(
        fc.record({ z: item, empty: fc.constant({}), b: fc.integer() }, { requiredKeys: ['z', 'empty'] }),
      ),
    };
    const values = fc.record(
      { note: fc.option(text), '\u{1f600}': fc.constant(null), ...required },
      { requiredKeys: Object.keys(required) as any },
    );
    fc.assert(
      fc.property(values, (value) => document.write(document.check(value)).toString() === native(value)),
      { seed: 4, numRuns: 200 },
    );
  });

  test.each<[string, any, unknown]>([
    ['a record', Type.Record(Type.String(), Type.Integer()), { b: 1, a: 2 }],
    ['a union of objects', Type.Union([Type.Object({ a: Type.Null() }), Item]), { text: 'x', kind: null }],
    ['a union of scalars', Type.Union([Type.String(), Type.Integer()]), 7],
    ['unknown content', Type.Unknown(), { b: [{ d: 1, c: 2 }], a: 2 }],
    ['a tuple', Type.Tuple([Type.String(), Type.Integer()]), ['a', 1]],
    ['integer keys', Type.Object({ 9: Type.Integer(), 10: Type.Integer() }), { 9: 1, 10: 2 }],
    ['a default that is not taken', Type.Object({ a: Type.Optional(Type.Integer({ default: 1 })) }), {}],
  ])('is canonical for %s too', (_, schema, inner) => {
    expect(
      defineDocument(Type.Object({ inner: schema }))
        .write({ inner })
        .toString(),
    ).toBe(native({ inner }));
  });
});

describe('read', () => {
  const Part = Type.Object({ kind: Type.Union([Type.Literal('a'), Type.Literal('b')]) }, strict);
  const document = defineDocument(
    Type.Object(
      {
        id: Uuid,
        tenant: Identifier,
        digest: Digest,
        at: Timestamp,
        parts: Type.Array(Part),
        counts: Type.Record(Type.String(), Type.Integer()),
      },
      strict,
    ),
  );
  const good = {
    id: crypto.randomUUID(),
    tenant: 'acme',
    digest: 'a'.repeat(64),
    at: '2030-01-01T00:00:00+00:00',
    parts: [{ kind: 'a' }],
    counts: {},
  } as any;

  test('gives back what was written, and takes any spacing', () => {
    expect(document.read(document.write(good))).toEqual(good);
    expect(document.read(Buffer.from(`\ufeff${JSON.stringify(good, null, 2)}\r\n`))).toEqual(good);
  });

  test.each<[unknown, RegExp]>([
    [{ ...good, id: 'SECRET' }, /^id must be a UUID/],
    [{ ...good, tenant: 'SECRET two' }, /^tenant must be an identifier/],
    [{ ...good, tenant: 'x'.repeat(257) }, /^tenant must be an identifier/],
    [{ ...good, digest: `${'a'.repeat(63)}\n` }, /^digest must be a SHA-256/],
    [{ ...good, at: undefined }, /^at is missing/],
    [{ ...good, at: '2030-01-01' }, /^at must be an RFC 3339 time/],
    [{ ...good, parts: [{ kind: 'a' }, { kind: 'SECRET' }] }, /^parts\[1\]\.kind must be one of a, b/],
    [{ ...good, parts: [{ kind: 'a', 'SECRET/~': 1 }] }, /^parts\[0\].+ is not a known field/],
    [{ ...good, counts: { SECRET: 'SECRET' } }, /^counts.+ expected integer/],
    [['SECRET'], /^The document is wrong: expected object/],
    ['{"SECRET":1,"SECRET":2}', /not strict JSON/],
    ['', /not strict JSON/],
  ])('names the field and never a value: %#', (value, message) => {
    let error: any;
    try {
      document.read(Buffer.from(typeof value === 'string' ? value : JSON.stringify(value)));
    } catch (thrown) {
      error = thrown;
    }
    expect(error).toMatchObject({ code: 'invalid_document', message: expect.stringMatching(message) });
    expect(`${error.message} ${error.path}`).not.toContain('SECRET');
  });
});
