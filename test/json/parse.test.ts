import { isUtf8 } from 'node:buffer';
import { serialize } from 'node:v8';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { canonicalize, parse } from '../../lib/json/index.js';
import { formatPath, formatWholePath } from '../../lib/json/path.js';
import { anyDocument, bytesOf, errorOf, jsonText, outcomeOf, runs, underEachKernel, WINDOW } from './support.js';

const parseText = (text: string, options?: Parameters<typeof parse>[1]) => parse(bytesOf(text), options);

describe('parse', () => {
  it('agrees with JSON.parse on valid text, wherever the window ends', () => {
    const property = fc.property(jsonText, fc.nat(300), (text, before) => {
      const expected = JSON.stringify(JSON.parse(text));
      expect(JSON.stringify(parseText(text))).toBe(expected);
      expect(JSON.stringify(parseText(' '.repeat(WINDOW - before) + text))).toBe(expected);
    });
    fc.assert(property, runs(500));
  });

  it('accepts nothing that JSON.parse or a UTF-8 check refuses, and calls nothing malformed that they accept', () => {
    const property = fc.property(anyDocument, (bytes) => {
      const { code } = outcomeOf(() => parse(bytes));
      let isValid = isUtf8(bytes);
      try {
        JSON.parse(bytes.toString());
      } catch {
        isValid = false;
      }
      if (isValid) expect([undefined, 'duplicate_key', 'lone_surrogate', 'number_out_of_range']).toContain(code);
      else expect(code).toBeDefined();
    });
    fc.assert(property, runs(3000));
  });

  it('gives the same result or refusal under every kernel', () => {
    const property = fc.property(anyDocument, (bytes) => {
      const outcomes = underEachKernel(() => outcomeOf(() => [parse(bytes), canonicalize(bytes).toString()]));
      for (const outcome of outcomes) expect(outcome).toEqual(outcomes[0]);
    });
    fc.assert(property, runs(600));
  });

  it('judges UTF-8 as Node does, across the edge of a block, under every kernel', () => {
    const edges = [
      0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xed, 0xef, 0xf0, 0xf4, 0xf5, 0xff,
    ];
    const tails = [[], [0x80], [0xbf, 0x80], [0x80, 0x80, 0x80], [0xc2, 0x80]];
    const documents = edges.flatMap((first) =>
      edges.flatMap((second, index) =>
        tails.map((tail) => Buffer.from([...bytesOf('"'.padEnd(60 + (index % 5))), first, second, ...tail, 0x22])),
      ),
    );
    const expected = documents.map((bytes) => (isUtf8(bytes) ? undefined : 'invalid_utf8'));
    for (const codes of underEachKernel(() => documents.map((bytes) => outcomeOf(() => parse(bytes)).code))) {
      expect(codes).toEqual(expected);
    }
  });

  it.each([
    ['', 'invalid_json', 0, /no JSON value/],
    ['[1,]', 'invalid_json', 3, /trailing commas/],
    ['{"a":1,}', 'invalid_json', 7, /key in double quotes/],
    ['{"a" 1}', 'invalid_json', 5, /colon/],
    ['[1 2]', 'invalid_json', 3, /comma/],
    ['[1}', 'invalid_json', 2, /comma/],
    ['{} {}', 'invalid_json', 3, /follows the end/],
    ['[tru]', 'invalid_json', 4, /Expected a JSON value/],
    ['["abc', 'invalid_json', 5, /ends before/],
    ['-', 'invalid_json', 1, /ends before/],
    ['"a\nb"', 'invalid_json', 2, /line break/],
    ['"a\\x"', 'invalid_json', 2, /backslash/],
    ['[01]', 'invalid_json', 2, /leading zero/],
    ['\ufeff\ufeff1', 'invalid_json', 3, /Expected a JSON value/],
    ['"\\ud800"', 'lone_surrogate', 1, /surrogate/],
    ['"\\udc00\\ud800"', 'lone_surrogate', 1, /surrogate/],
    ['{"a":1,"\\u0061":2}', 'duplicate_key', 7, /duplicate/],
    ['[1e309]', 'number_out_of_range', 1, /too large/],
    [`1${'0'.repeat(309)}`, 'number_out_of_range', 0, /too large/],
    [`0.${'1'.repeat(2047)}`, 'number_out_of_range', 0, /2,048/],
    ['['.repeat(257), 'too_deep', 256, /256 levels/],
  ])('refuses case %#, naming the cause and the byte', (text, code, offset, cause) => {
    expect(errorOf(() => parseText(text))).toMatchObject({ code, offset, message: expect.stringMatching(cause) });
  });

  it('reads a file with a byte-order mark and CRLF, and names UTF-16', () => {
    expect(parseText('\ufeff{\r\n\t"a": 1\r\n}\r\n')).toEqual({ a: 1 });
    const marked = Buffer.from('\ufeff{}', 'utf16le');
    for (const bytes of [marked, marked.subarray(2), Buffer.from(marked).swap16()]) {
      expect(errorOf(() => parse(bytes)).message).toMatch(/UTF-16/);
    }
  });

  it('holds its limits exactly, and refuses limits that mean nothing', () => {
    expect(parseText('[[1]]', { maxBytes: 5, maxDepth: 2 })).toEqual([[1]]);
    expect(parseText('[[1]]', { maxBytes: Infinity, maxDepth: Infinity })).toEqual([[1]]);
    expect(errorOf(() => parseText('[[1]]', { maxBytes: 4 })).code).toBe('too_large');
    expect(errorOf(() => parseText('[[1]]', { maxDepth: 1 })).code).toBe('too_deep');
    expect(errorOf(() => parse(Buffer.alloc(64 * 2 ** 20 + 1))).code).toBe('too_large');
    for (const maxBytes of [-1, 1.5, NaN])
      expect(errorOf(() => parseText('1', { maxBytes })).code).toBe('invalid_option');
  });

  it('keeps __proto__ as an own property', () => {
    for (const member of ['{"admin":true}', '9007199254740993']) {
      const value = parseText(`{"__proto__":${member}}`) as object;
      expect(Object.getPrototypeOf(value)).toBe(Object.prototype);
      expect(Object.values(value)).toEqual([parseText(member)]);
    }
  });

  it('gives a BigInt for an integer past 2^53, and for nothing else', () => {
    const text = '\ufeff{"é":[9007199254740992,9007199254740993,-9007199254740993,1e20,"9007199254740993"]}';
    expect(parseText(text)).toEqual({ é: [2 ** 53, 2n ** 53n + 1n, -(2n ** 53n) - 1n, 1e20, '9007199254740993'] });
    expect(parseText('18446744073709551615')).toBe(2n ** 64n - 1n);
    const many = Array.from({ length: 3000 }, (_, index) => 2n ** 63n + BigInt(index));
    expect(parseText(`[${many}]`)).toEqual(many);
  });

  it('takes only bytes', () => {
    for (const wrong of ['{}', null, new Uint16Array(2), new ArrayBuffer(2)]) {
      expect(() => parse(wrong as any)).toThrow(/Buffer or Uint8Array/);
    }
  });
});

describe('paths', () => {
  it('shows in an error only the keys that were declared', () => {
    const error = errorOf(() =>
      parseText('{"legs":[0,{"x":1,"secret":{"note":secret}}]}', { declaredKeys: new Set(['legs', 'note']) }),
    );
    expect(error.path).toBe('legs[1].#1.note');
    expect(JSON.stringify([error, error.message, error.stack])).not.toContain('secret');
    expect(errorOf(() => parseText('{"a":{"secret":1,"secret":2}}')).path).toBe('#0.#1');
    expect(errorOf(() => parseText('{"a":{"b":1,?')).path).toBe('#0');
  });

  it('never writes two places alike', () => {
    const member = (key: string) => ({ key, position: 0 });
    const places = [
      [],
      [0],
      ...['', '0', '#0', '[0]', 'a.b', 'a"]["b'].map((key) => [member(key)]),
      [member('a'), member('b')],
    ];
    const paths = [...places.map(formatWholePath), formatPath([member('a')])];
    expect(new Set(paths).size).toBe(paths.length);
  });
});

it('gives a Latin-1 string in one byte a character, whatever else the document holds', () => {
  const texts = ['café au lait '.repeat(20), 'one line\nand another '.repeat(20), '42 € '.repeat(50)];
  const parsed = parse(bytesOf(JSON.stringify(texts))) as string[];
  expect(parsed.map((text) => Math.round(serialize(text).length / text.length))).toEqual([1, 1, 2]);
});
