// Input past each stated limit is refused for that reason, at small cost however far past it is.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AirlockError } from '../../lib/index.js';
import { leastCpuMs } from './cost.js';

const MOST_CPU_MS = 1000;

export const blanks = (size: number): Buffer => Buffer.alloc(size, ' ').fill('0', size - 1);

export async function* endless(opening: string, piece: string): AsyncGenerator<Buffer> {
  yield Buffer.from(opening);
  for (const chunk = Buffer.from(piece.repeat(Math.ceil(65536 / piece.length))); ; ) yield chunk;
}

async function reasonOf(call: () => unknown): Promise<string> {
  try {
    return ((await call()) as { reason?: string } | undefined)?.reason ?? 'accepted';
  } catch (error) {
    if (error instanceof AirlockError) return error.code;
    throw error;
  }
}

export function refuses<Input>(name: string, reason: string, make: () => Input, call: (input: Input) => unknown): void {
  void test(`${name}: ${reason}`, async () => {
    const input = make();
    const cost = await leastCpuMs(async () => assert.equal(await reasonOf(() => call(input)), reason), 2);
    assert.ok(cost < MOST_CPU_MS, `took ${cost} ms`);
  });
}

/** One past the limit is refused, and so is far past it, where the limit itself is not. */
export function limit(
  name: string,
  most: number,
  far: number,
  reason: string,
  make: (size: number) => Buffer,
  call: (bytes: Buffer) => unknown,
): void {
  void test(`${name} of ${most}: within the limit`, async () =>
    assert.notEqual(await reasonOf(() => call(make(most))), reason));
  for (const size of [most + 1, far]) refuses(`${name} of ${size}`, reason, () => make(size), call);
}
