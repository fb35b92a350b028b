import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Piscina } from 'piscina';
import { PACKAGE_ROOT, requireLazily } from '../../json/package-root.js';
import { denialOf } from '../reasons.js';
import runJob, { type JobInput, type JobName, type JobResult } from './jobs.js';
import { LARGE_BYTES } from './source.js';

let threads: Piscina | undefined;

/** Started by the first large message. Idle threads neither stay long nor keep the process alive. */
function startThreads(): Piscina {
  const { Piscina } = requireLazily('piscina') as typeof import('piscina');
  return new Piscina({
    filename: join(PACKAGE_ROOT, 'dist', 'content-worker.js'),
    minThreads: 0,
    maxThreads: Math.min(4, availableParallelism()),
    idleTimeout: 60_000,
    // The parent's flags, such as --input-type or a loader, are not meant for this file.
    execArgv: [],
  }).on('error', () => {});
}

/** Runs a job here if its input is small, and otherwise in a worker thread. Never throws. */
export function runContent<Name extends JobName>(
  name: Name,
  input: JobInput<Name>,
  bytes: number,
): JobResult<Name> | Promise<JobResult<Name>> {
  if (bytes < LARGE_BYTES) return runJob([name, input]);
  threads ??= startThreads();
  return threads.run([name, input]).catch(denialOf);
}

/** Like `Promise.all`, but makes no promise for an answer that is already there. */
export function allOf<Value>(answers: (Value | Promise<Value>)[]): Value[] | Promise<Value[]> {
  return answers.some((answer) => answer instanceof Promise) ? Promise.all(answers) : (answers as Value[]);
}

/** Bytes come back from a worker thread as a plain Uint8Array. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
