// All the work whose cost grows with a message. Each job is a function of plain data, so either thread can run it.
import type { ReadOptions } from '../../a2a/read.js';
import { attempt, type Result } from '../reasons.js';
import { type BodyHead, examine, headOf } from './examine.js';
import { buildFragment } from './fragment.js';
import { present } from './present.js';
import { project } from './project.js';
import { screenRecord } from './screen.js';
import { readRaw } from './source.js';

const head = (input: ReadOptions & { readonly raw: Uint8Array }): BodyHead => headOf(readRaw(input.raw, input));

const JOBS = { head, examine, project, screenRecord, buildFragment, present } as const;

export type JobName = keyof typeof JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[0];
export type JobResult<Name extends JobName> = Result<ReturnType<(typeof JOBS)[Name]>>;

/** The worker thread's entry point, too. */
export default function runJob<Name extends JobName>([name, input]: readonly [Name, JobInput<Name>]): JobResult<Name> {
  return attempt(JOBS[name] as (input: JobInput<Name>) => JobResult<Name>, input);
}
