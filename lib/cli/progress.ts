import { statSync } from 'node:fs';
import { SingleBar } from 'cli-progress';
import { streamInput } from './io.js';

/** Runs a long job with a bar on standard error, if that is a terminal. A job that knows no total shows a count. */
export async function withProgress<Value>(
  unit: string,
  job: (progress: (done: number, total?: number) => void) => Promise<Value>,
): Promise<Value> {
  let bar: SingleBar | undefined;
  function progress(done: number, total?: number): void {
    if (bar === undefined) {
      const format =
        total === undefined ? `{value} ${unit}` : `{bar} {percentage}% of {total} ${unit}, {eta_formatted} left`;
      // Left to wrap lines, the bar changes no terminal setting that an interrupt would leave behind.
      bar = new SingleBar({ format, stream: process.stderr, clearOnComplete: true, linewrap: true, barsize: 30 });
      bar.start(total ?? 0, 0);
    }
    bar.update(Math.min(done, total ?? done));
  }
  return job(progress).finally(() => bar?.stop());
}

const MEBIBYTE = 1024 * 1024;

/** The chunks of an input, with its progress in MiB. */
export async function* measured(
  path: string | undefined,
  progress: (done: number, total?: number) => void,
): AsyncGenerator<Buffer> {
  const size = path === undefined ? undefined : statSync(path, { throwIfNoEntry: false })?.size;
  let read = 0;
  for await (const chunk of streamInput(path)) {
    yield chunk;
    read += chunk.length;
    progress(Math.floor(read / MEBIBYTE), size ? Math.ceil(size / MEBIBYTE) : undefined);
  }
}
