// What needs a thread or a process of its own. These load the built package.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { describe, expect, it } from 'vitest';
import { supportedKernels } from '../../lib/json/addon.js';
import { inspect, parse } from '../../lib/json/index.js';
import { bytesOf, outcomeOf } from './support.js';

const PRELUDE = `const airlock = require('a2a-airlock'); const { parentPort, workerData } = require('node:worker_threads');`;
const startWorker = (code: string, workerData?: unknown) => new Worker(PRELUDE + code, { eval: true, workerData });
const runProcess = (code: string, env = {}) =>
  execFileSync(process.execPath, ['--expose-gc', '-e', PRELUDE + code], {
    encoding: 'utf8',
    stdio: 'pipe',
    env: { ...process.env, ...env },
  }).trim();

describe('worker threads', () => {
  const documentOf = (worker: number) =>
    JSON.stringify(Array.from({ length: 2000 }, (_, id) => ({ worker, text: `é\n${id}`, id })));

  it('get their own results while others run', async () => {
    const code = `
      const results = new Set();
      for (let turn = 0; turn < 50; turn++) results.add(JSON.stringify(airlock.inspect(Buffer.from(workerData))));
      airlock.inspectAsync(Buffer.from(workerData)).then((last) => parentPort.postMessage([...results.add(JSON.stringify(last))]));`;
    const documents = [0, 1, 2].map(documentOf);
    const replies = await Promise.all(documents.map((text) => once(startWorker(code, text), 'message')));
    expect(replies).toEqual(documents.map((text) => [[JSON.stringify(inspect(bytesOf(text)))]]));
  });

  it('can be terminated with work in flight', async () => {
    const code = `
      const bytes = Buffer.from(workerData);
      new airlock.Inspector().write(bytes.subarray(0, 100));
      for (let job = 0; job < 8; job++) for (const source of [bytes, bytes.subarray(1)]) airlock.inspectAsync(source), airlock.canonicalizeAsync(source);
      parentPort.postMessage('busy');
      for (;;) try { airlock.parse(bytes), airlock.canonicalize(bytes), airlock.inspect(bytes.subarray(1)); } catch {}`;
    for (let turn = 0; turn < 3; turn++) {
      const worker = startWorker(code, documentOf(turn));
      await once(worker, 'message');
      expect(await worker.terminate()).toBe(1);
    }
  });

  it('cannot slip a duplicate key past the check by changing shared memory', async () => {
    const text = `{"a":1,"b":2,"c":"${'x'.repeat(50_000)}"}`;
    const shared = new Uint8Array(new SharedArrayBuffer(text.length));
    shared.set(bytesOf(text));
    const worker = startWorker(`parentPort.postMessage('busy'); for (;;) Atomics.xor(workerData, 8, 3);`, shared);
    await once(worker, 'message');
    const seen = new Set(
      Array.from({ length: 2000 }, () => outcomeOf(() => Object.keys(parse(shared) as object).join())).map(
        ({ result, code }) => result ?? code,
      ),
    );
    await worker.terminate();
    expect(['a,b,c', 'duplicate_key']).toEqual(expect.arrayContaining([...seen]));
  });
});

describe('AIRLOCK_KERNEL', () => {
  it('forces a kernel, and refuses one that the CPU lacks', () => {
    const kernelWith = (name: string) => runProcess('console.log(airlock.activeKernel())', { AIRLOCK_KERNEL: name });
    expect(kernelWith('')).toBe(supportedKernels().at(-1));
    expect(kernelWith('Scalar')).toBe('scalar');
    expect(() => kernelWith('mmx')).toThrow(/this CPU runs only: scalar/);
  });
});

describe('peak memory on 60 MB', () => {
  const SHAPES = {
    records: ['[', (n: number) => `{"name":"item ${n}","id":${n},"tags":["a","b"]},`, '0]'],
    'one string': ['"', (n: number) => `Line ${n} of a long and ordinary report on the café.\\n`, '"'],
    'one wide object': ['{', (n: number) => `"k${(n * 7919) % 9999991}":${n % 100},`, '"":0}'],
  };

  it.each(Object.keys(SHAPES).flatMap((shape) => ['canonicalize', 'inspect'].map((name) => [name, shape])))(
    'stays under four times the input, that included, for %s of %s',
    (name, shape) => {
      const [open, item, close] = SHAPES[shape as keyof typeof SHAPES];
      const peak = runProcess(`
        const bytes = Buffer.alloc(60e6, ' '), item = ${item};
        let size = bytes.write(${JSON.stringify(open)});
        for (let n = 0; size < bytes.length - 100; n++) size += bytes.write(item(n), size);
        bytes.write(${JSON.stringify(close)}, size);
        airlock.${name}(Buffer.from('"warm"'));
        gc();
        const before = process.memoryUsage.rss();
        airlock.${name}(bytes);
        console.log(1 + (process.resourceUsage().maxRSS * 1024 - before) / bytes.length);`);
      expect(Number.parseFloat(peak)).toBeLessThan(4);
    },
  );
});
