import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Piscina } from 'piscina';
import { PACKAGE_ROOT, requireLazily } from '../../json/package-root.js';
import { denialOf } from '../reasons.js';
import runJob, { type JobInput, type JobName, type JobResult } from './jobs.js';
import { LARGE_BYTES } from './source.js';

let threads: Piscina | undefined;

/** A thread starts with the first large message. Idle ones neither stay long nor keep the process alive. */
export function contentThreads(): Piscina {
  threads ??= new (requireLazily('piscina') as typeof import('piscina')).Piscina({
    filename: join(PACKAGE_ROOT, 'dist', 'content-worker.js'),
    minThreads: 0,
    maxThreads: Math.min(4, availableParallelism()),
    idleTimeout: 60_000,
    // The parent's flags, such as --input-type or a loader, are not meant for this file.
    execArgv: [],
  }).on('error', () => {});
  return threads;
}

/** Runs a job here if its input is small, and otherwise in a worker thread. Never throws. */
export function runContent<Name extends JobName>(
  name: Name,
  input: JobInput<Name>,
  bytes: number,
): JobResult<Name> | Promise<JobResult<Name>> {
  if (bytes < LARGE_BYTES) return runJob([name, input]);
  return runInThread([name, input]).catch(denialOf) as Promise<JobResult<Name>>;
}

/** What comes before and after a large job is heavy too, so each gets a turn of the event loop to itself. */
async function runInThread(job: readonly [JobName, unknown]): Promise<unknown> {
  await nextTurn();
  const result = await contentThreads().run(job);
  return nextTurn(result);
}

const isPending = (answer: unknown): boolean => answer instanceof Promise;

/** Like `Promise.all`, but makes no promise for an answer that is already there. */
export function allOf<Value>(answers: (Value | Promise<Value>)[]): Value[] | Promise<Value[]> {
  return answers.some(isPending) ? Promise.all(answers) : (answers as Value[]);
}

/** Bytes come back from a worker thread as a plain Uint8Array. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
