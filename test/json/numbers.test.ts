import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { canonicalize } from '../../lib/json/index.js';
import { bytesOf, errorOf, runs } from './support.js';

const doubleOf = (bits: bigint): number => new Float64Array(BigUint64Array.of(bits).buffer)[0]!;
const INFINITY_BITS = 0x7ffn << 52n;

function expectSameAsJavaScript(literals: string[]): void {
  const finite = literals.filter((literal) => Number.isFinite(Number(literal)));
  const written = canonicalize(bytesOf(`[${finite}]`), { bigIntegers: 'round' })
    .toString()
    .slice(1, -1)
    .split(',');
  expect(finite.length).toBeGreaterThan(0);
  expect(finite.filter((literal, index) => written[index] !== String(Number(literal)))).toEqual([]);
}

/** The exact point between a double and the next, and a hair to each side of it. */
function aroundMidpoint(bits: bigint): string[] {
  const field = bits >> 52n;
  const odd = 2n * ((bits & (2n ** 52n - 1n)) + (field === 0n ? 0n : 2n ** 52n)) + 1n;
  const twos = (field === 0n ? 1n : field) - 1076n;
  const [digits, tens] = twos >= 0n ? [odd << twos, 0n] : [odd * 5n ** -twos, twos];
  return [`${digits}e${tens}`, ...[-1n, 1n].map((hair) => `${digits * 1000n + hair}e${tens - 3n}`)];
}

describe('numbers in canonical form', () => {
  const randomBits = fc.sample(fc.noBias(fc.bigInt(0n, INFINITY_BITS - 1n)), runs(30_000));
  const edgeBits = Array.from({ length: 2047 }, (_, field) => BigInt(field) << 52n).flatMap((power) => [
    power,
    power + 1n,
    power + 2n ** 52n - 1n,
  ]);
  const smallestBits = Array.from({ length: 2000 }, (_, bits) => BigInt(bits));

  it('writes doubles of every size as ECMAScript does', () => {
    const doubles = [...randomBits, ...edgeBits, ...smallestBits].map(doubleOf);
    expectSameAsJavaScript(doubles.flatMap((value, index) => [`-${value}`, value.toExponential(index % 25)]));
  });

  it('rounds correctly at and beside the midpoint of two doubles', () => {
    expectSameAsJavaScript(
      [...randomBits.slice(0, 3000), ...edgeBits, ...smallestBits.slice(0, 50)].flatMap(aroundMidpoint),
    );
  });

  it('reads any spelling', () => {
    const literal = fc.stringMatching(
      /^-?(0|[1-9][0-9]{0,22})(\.0{0,8}[0-9]{1,20}0{0,3})?([eE][+-]?[0-3]?[0-9]{1,2})?$/,
    );
    expectSameAsJavaScript(fc.sample(literal, runs(20_000)));
    expectSameAsJavaScript(
      Array.from({ length: 700 }, (_, index) =>
        ['1', '2', '5', '9.999999999999999'].map((digits) => `${digits}e${index - 350}`),
      ).flat(),
    );
    expectSameAsJavaScript([
      '-0',
      '-0.0',
      '0.00',
      '100.0',
      '-1.50',
      '0.00000010',
      '0e999999999999',
      '-1e-400',
      '0.000001',
      '0.0000001',
      `0.${'0'.repeat(2000)}1e2001`,
    ]);
    expectSameAsJavaScript([
      `2.4703282292062327208${'9'.repeat(2000)}e-324`,
      `2.4703282292062327208${'1'.repeat(2000)}e-324`,
    ]);
  });

  it('overflows exactly where a double does', () => {
    const [midpoint, below] = aroundMidpoint(INFINITY_BITS - 1n);
    expect(canonicalize(bytesOf(below!)).toString()).toBe(String(Number.MAX_VALUE));
    for (const literal of [midpoint!, '-1.8e308', '0.01e311', '1e99999999999999999999']) {
      expect(errorOf(() => canonicalize(bytesOf(literal))).code).toBe('number_out_of_range');
    }
  });
});
