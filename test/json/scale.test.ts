// Nothing here is timed. Each input is so large that quadratic work on it would outlast the test's timeout.
import { describe, expect, it } from 'vitest';
import { canonicalize, parse } from '../../lib/json/index.js';
import { bytesOf, errorOf } from './support.js';

const objectOf = (keys: readonly string[]): Buffer => bytesOf(`{${keys.map((key) => `"${key}":0`)}}`);
const scrambled = (count: number): number[] => Array.from({ length: count }, (_, index) => (index * 7919) % count);

/** "Aa" and "BB" collide in the commonest string hash, and so do all strings made of them. */
const blocksOf = (index: number): string =>
  index
    .toString(2)
    .padStart(18, '0')
    .replace(/./g, (bit) => (bit === '0' ? 'Aa' : 'BB'));

describe('large inputs', () => {
  it.each([
    ['a million keys', () => scrambled(1_000_000).map((index) => `k${index}`)],
    [
      'keys that differ only in the middle',
      () => scrambled(300_000).map((index) => `${'a'.repeat(40)}${1e6 + index}${'z'.repeat(40)}`),
    ],
    ['keys that collide in common hashes', () => scrambled(2 ** 18).map((index) => blocksOf(index))],
    ['keys that are prefixes of one another', () => scrambled(5000).map((size) => 'a'.repeat(size))],
  ])('sorts %s, and finds a duplicate among them', (_, makeKeys) => {
    const keys = makeKeys();
    const bytes = objectOf(keys);
    expect(canonicalize(bytes).equals(objectOf(keys.toSorted()))).toBe(true);
    const repeated = Buffer.concat([bytes.subarray(0, -1), bytesOf(`,"${keys[1]}":0}`)]);
    expect(errorOf(() => parse(repeated))).toMatchObject({
      code: 'duplicate_key',
      offset: bytes.length,
      path: `#${keys.length}`,
    });
  });

  it('finds a duplicate at any width, after a wide object inside', () => {
    const inner = objectOf(scrambled(100).map(String));
    for (const width of [1, 2, 31, 32, 33, 34, 383, 384, 385, 1537]) {
      const members = `${scrambled(width).map((index) => `"${index}":${index % 30 === 0 ? inner : 0}`)}`;
      expect(Object.keys(parse(bytesOf(`{${members}}`)) as object)).toHaveLength(width);
      for (const key of [0, width - 1])
        expect(errorOf(() => parse(bytesOf(`{${members},"${key}":0}`))).code).toBe('duplicate_key');
    }
  });

  it('sorts a million nested objects around a large value', () => {
    const depth = 1_000_000;
    const core = `"${'x'.repeat(20_000_000)}"`;
    const output = canonicalize(bytesOf('{"b":'.repeat(depth) + core + ',"a":0}'.repeat(depth)), { maxDepth: depth });
    expect(output.equals(bytesOf('{"a":0,"b":'.repeat(depth) + core + '}'.repeat(depth)))).toBe(true);
  });

  it('parses a million nested arrays around a big integer', () => {
    const depth = 1_000_000;
    let value: any = parse(bytesOf(`${'['.repeat(depth)}9007199254740993${']'.repeat(depth)}`), { maxDepth: depth });
    for (let level = 0; level < depth; level++) value = value[0];
    expect(value).toBe(9007199254740993n);
  });
});
