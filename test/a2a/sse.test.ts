import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sseEvents } from '../../lib/a2a/sse.js';

async function read(chunks: Iterable<string | Uint8Array>, maxEventBytes = 100) {
  async function* source() {
    for (const chunk of chunks) yield Buffer.from(chunk);
  }
  const batches: string[][] = [];
  try {
    for await (const batch of sseEvents(source(), { maxEventBytes })) batches.push(batch.map(String));
    return { batches };
  } catch (error: any) {
    return { batches, code: error.code };
  }
}

test('gives the same events for any line ending and any cut into chunks', async () => {
  const stream = '\ufeffdata: 東京\n\n: ping\n\nevent: error\nid: 1\ndata:a\ndata: b\n\ndata:\n\n';
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom('\n', '\r\n', '\r'),
      fc.array(fc.nat(70), { size: 'medium' }),
      async (end, cuts) => {
        const bytes = Buffer.from(stream.replaceAll('\n', end));
        const starts = [0, ...cuts.sort((a, b) => a - b)];
        const { batches, code } = await read(starts.map((start, index) => bytes.subarray(start, starts[index + 1])));
        expect([batches.flat(), code]).toEqual([['東京', 'a\nb'], undefined]);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});

test('events that arrive together are one batch', async () => {
  expect(await read(['data: 1\n\ndata: 2\n\nda', 'ta: 3\n\n'])).toEqual({ batches: [['1', '2'], ['3']] });
});

test('a fault comes after the good events before it', async () => {
  const good = 'data: 1\n\n';
  const batches = [['1']];
  expect(await read([`${good}data: 2\n`])).toEqual({ batches, code: 'stream_cut' });
  expect(await read([Buffer.from(`${good}data: \xff\n\n${good}`, 'latin1')])).toEqual({
    batches,
    code: 'invalid_stream',
  });
  expect(await read([`${good}data: ${'é'.repeat(51)}\n\n`])).toEqual({ batches, code: 'too_large' });
  expect((await read([`data: ${'é'.repeat(50)}`, '\n\n'])).code).toBeUndefined();
});

test('an endless line is refused, and a broken source is a cut', async () => {
  function* endless() {
    for (;;) yield 'data: more';
  }
  function* broken() {
    yield 'data: 1\n\n';
    throw new Error('reset');
  }
  expect((await read(endless())).code).toBe('too_large');
  expect((await read(broken())).code).toBe('stream_cut');
});
