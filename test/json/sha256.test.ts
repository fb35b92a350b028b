import { hash } from 'node:crypto';
import { expect, it } from 'vitest';
import { sha256 } from '../../lib/json/index.js';
import { underEachKernel } from './support.js';

it('agrees with node:crypto at every size and alignment, under every kernel', () => {
  const bytes = Uint8Array.from({ length: 1_000_100 }, (_, index) => Math.imul(index, 0x9e3779b1) >>> 24);
  const sizes = [...Array(300).keys(), 65_536, 1_000_003];
  const views = sizes.map((size) => bytes.subarray(size % 17, (size % 17) + size));
  const expected = views.map((view) => hash('sha256', view));
  for (const digests of underEachKernel(() => views.map(sha256))) expect(digests).toEqual(expected);
});
