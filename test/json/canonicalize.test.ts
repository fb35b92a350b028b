import { runInNewContext } from 'node:vm';
import referenceCanonicalize from 'canonicalize';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type CanonicalizeOptions, canonicalize, canonicalizeValue } from '../../lib/json/index.js';
import { stringify } from '../../lib/json/stringify.js';
import { bytesOf, errorOf, jsonText, jsonValue, runs, text, underEachKernel, WINDOW } from './support.js';

const canonicalText = (source: string, options?: CanonicalizeOptions) =>
  canonicalize(bytesOf(source), options).toString();

describe('canonicalize', () => {
  it('agrees with an independent library, wherever the window ends, and is a fixed point', () => {
    const property = fc.property(jsonText, fc.nat(300), (source, before) => {
      const expected = referenceCanonicalize(JSON.parse(source))!;
      expect(canonicalText(source)).toBe(expected);
      expect(canonicalText(' '.repeat(WINDOW - before) + source)).toBe(expected);
      expect(canonicalText(expected)).toBe(expected);
    });
    fc.assert(property, runs(1000));
  });

  it('orders keys by UTF-16 code units, in objects of any width and with any common prefix', () => {
    expect(canonicalText('{"\uffff":1,"😀":2,"a\\u0000":3,"a":4,"":5}')).toBe(
      '{"":5,"a":4,"a\\u0000":3,"😀":2,"\uffff":1}',
    );
    const property = fc.property(text, fc.uniqueArray(text, { maxLength: 400, size: 'max' }), (prefix, ends) => {
      const write = (keys: string[]) => `{${keys.map((end) => `${JSON.stringify(prefix + end)}:0`)}}`;
      expect(canonicalText(write(ends))).toBe(write(ends.toSorted()));
    });
    fc.assert(property, runs(40));
  });

  it('sorts large objects that hold and follow one another', () => {
    const large = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.nat(1200).map((size) => 'x'.repeat(size)),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(fc.string({ maxLength: 2 }), tie('value'), { maxKeys: 4 }),
      ),
    })).value;
    const property = fc.property(large, (value) => {
      expect(canonicalText(JSON.stringify(value))).toBe(referenceCanonicalize(value));
    });
    fc.assert(property, runs(1000));
  });

  it('refuses, rounds or keeps an integer that RFC 8785 would change', () => {
    const source = '[9007199254740993,1152921504606846976]';
    expect(errorOf(() => canonicalText(source))).toMatchObject({ code: 'unsafe_integer', offset: 1, path: '[0]' });
    expect(canonicalText(source, { bigIntegers: 'round' })).toBe('[9007199254740992,1152921504606847000]');
    expect(canonicalText(source, { bigIntegers: 'keep' })).toBe(source);
    expect(canonicalText('[9007199254740994,1000000000000000000000,-0]')).toBe('[9007199254740994,1e+21,0]');
    expect(errorOf(() => canonicalText('1', { bigIntegers: 'Keep' as any })).code).toBe('invalid_option');
  });

  it('returns memory that later calls leave alone', () => {
    const first = canonicalize(bytesOf('"first"'));
    canonicalize(bytesOf('"second"'));
    expect(first.toString()).toBe('"first"');
  });
});

describe('canonicalizeValue', () => {
  it('agrees with an independent library, under every kernel', () => {
    const property = fc.property(jsonValue, (value) => {
      for (const output of underEachKernel(() => canonicalizeValue(value)))
        expect(output.toString()).toBe(referenceCanonicalize(value));
      expect(canonicalizeValue([1n, value]).toString()).toBe(referenceCanonicalize([1, value]));
    });
    fc.assert(property, runs(500));
  });

  it('honours toJSON, leaves out undefined properties and treats a BigInt as an integer', () => {
    expect(canonicalizeValue({ b: new Date(0), a: undefined }).toString()).toBe('{"b":"1970-01-01T00:00:00.000Z"}');
    expect(canonicalizeValue({ id: 2n ** 64n, a: undefined }, { bigIntegers: 'keep' }).toString()).toBe(
      '{"id":18446744073709551616}',
    );
    expect(errorOf(() => canonicalizeValue(2n ** 64n)).code).toBe('unsafe_integer');
  });

  it('reads each member once, and gives toJSON its key', () => {
    let reads = 0;
    const value = {
      get total() {
        return ++reads === 1 ? 90 : Number.NaN;
      },
      named: [{ toJSON: (key: string) => key.concat('!') }],
      own: { toJSON: (key: string) => canonicalizeValue({ key }).toString() },
    };
    expect(JSON.parse(canonicalizeValue(value).toString())).toEqual({ total: 90, named: ['0!'], own: '{"key":"own"}' });
  });

  it('refuses an instance that hides all its state, and shows the keys of a list in the path', () => {
    class Fare {
      readonly #total = 90;
      get total() {
        return this.#total;
      }
    }
    for (const fare of [new Fare(), Object.create({ total: 90 })]) {
      const error = errorOf(() => canonicalizeValue({ fare }, { declaredKeys: ['fare'] }));
      expect(error).toMatchObject({ code: 'unsupported_value', path: 'fare' });
    }
    const empty = [{}, Object.create(null), runInNewContext('({})'), Object.assign(new Fare(), { note: undefined })];
    expect(canonicalizeValue(empty).toString()).toBe('[{},{},{},{}]');
  });

  it('takes a value whose text is exactly at the limit', () => {
    const property = fc.property(jsonValue, (value) => {
      const maxBytes = Buffer.byteLength(JSON.stringify(value));
      expect(canonicalizeValue(value, { maxBytes }).length).toBe(maxBytes);
      expect(errorOf(() => canonicalizeValue(value, { maxBytes: maxBytes - 1 })).code).toBe('too_large');
    });
    fc.assert(property, runs(200));
  });

  it.each([NaN, Infinity, undefined, () => 1, Symbol(), new Map(), new Set(), new Uint8Array(1), new Date(NaN)])(
    'refuses what JSON would lose: case %#',
    (value) => {
      expect(errorOf(() => canonicalizeValue({ secret: [value] }))).toMatchObject({
        code: 'unsupported_value',
        path: '#0[0]',
      });
    },
  );

  it('refuses a lone surrogate, a cycle, and a small value that is huge as text', () => {
    expect(errorOf(() => canonicalizeValue({ '\ud800': 1 })).code).toBe('lone_surrogate');
    expect(errorOf(() => canonicalizeValue(['a\udc00'])).code).toBe('lone_surrogate');
    const cycle: unknown[] = [];
    cycle.push(cycle, cycle);
    expect(errorOf(() => canonicalizeValue(cycle, { maxDepth: Infinity })).code).toBe('too_deep');
    let doubled: unknown = 'x'.repeat(1000);
    for (let level = 0; level < 60; level++) doubled = [doubled, doubled];
    expect(errorOf(() => canonicalizeValue(doubled)).code).toBe('too_large');
  });
});

describe('stringify', () => {
  it('writes any string as JSON.stringify does, under every kernel', () => {
    const piece = fc.oneof(text, fc.constantFrom('\ud800', '\udc00', '語'.repeat(70), 'x'.repeat(63)));
    const strings = fc.array(fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join('')));
    const property = fc.property(strings, (value) => {
      for (const output of underEachKernel(() => stringify(value))) expect(output).toBe(JSON.stringify(value));
    });
    fc.assert(property, runs(500));
  });

  it('writes runs of brackets, keys and digits that are longer than the margin of its tape', () => {
    let nested: unknown = 10n ** 20_000n;
    for (let level = 0; level < 900; level++) nested = level < 300 ? [nested] : { 'sixteen letters!': nested };
    const expected = `${'{"sixteen letters!":'.repeat(600)}${'['.repeat(300)}${10n ** 20_000n}${']'.repeat(300)}${'}'.repeat(600)}`;
    // An earlier call may have left a tape that has grown, so this starts while another holds it.
    const outer = { toJSON: () => stringify(nested, { maxDepth: 1000 }) };
    expect(JSON.parse(stringify(outer))).toBe(expected);
  });

  it('writes any double as JSON.stringify does, in a value that outgrows its tape', () => {
    const doubles = fc.sample(fc.double({ noNaN: true, noDefaultInfinity: true }), runs(100_000));
    const value = [-0, 999_999_999, -1e9, 2 ** 32, 2 ** 53, 1e21, -1.2345678901234567e-6, 5e-324, ...doubles];
    expect(stringify(value)).toBe(JSON.stringify(value));
  });
});
