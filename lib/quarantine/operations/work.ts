// Takes up the records that nothing has decided: those of a process that died, or of a call that failed half way.
import type { Door } from '../door.js';
import type { Pipeline } from '../pipeline.js';
import { type Denial, deny, isDenial, type QuarantineReason } from '../reasons.js';
import type { RecordRef } from '../record.js';
import { databaseOf } from '../setup/setup.js';
import { listWaiting, type WaitingRecord } from '../store/read.js';

export interface WorkOptions {
  /** How long a record is left to the process that took it in. Without it, records are only expired. */
  readonly idleSeconds?: number | undefined;
  readonly tenant?: string | undefined;
  /** Stops after the records in hand. */
  readonly signal?: AbortSignal | undefined;
  readonly progress?: ((done: number) => void) | undefined;
}

export interface WorkReport {
  promoted: number;
  rejected: number;
  expired: number;
  /** By reason, the records that are still in quarantine: how many, and the first of them. */
  readonly left: Record<string, { count: number; readonly detail: string } & RecordRef>;
}

type Fate = { readonly state: 'promoted' | 'rejected' | 'expired' | 'taken' } | Denial;

/** Longer than any policy lets a record live. */
const NEVER_IDLE_SECONDS = 20 * 366 * 24 * 3600;
const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const REJECTIONS: ReadonlySet<QuarantineReason> = new Set([
  'suspicious_content',
  'empty_projection',
  'projection_too_large',
]);

async function expire(pipeline: Pipeline, ref: RecordRef): Promise<Fate> {
  const found = await pipeline.records().find(ref);
  if (isDenial(found)) return found;
  if (found.state !== 'QUARANTINED') return { state: 'taken' };
  // Expiring it would let retention erase the damage unseen.
  if (found.receipt === undefined || !found.isVerified)
    return deny('stored_evidence_invalid', 'The record has no good quarantine receipt');
  const reached = await pipeline.promoter().move({ record: found.receipt, state: 'EXPIRED', reason: 'expired' });
  return isDenial(reached) ? reached : { state: reached.moved ? 'expired' : 'taken' };
}

async function resume(pipeline: Pipeline, ref: RecordRef): Promise<Fate> {
  const result = await pipeline.resume(ref);
  if (!isDenial(result)) return { state: 'promoted' };
  if (REJECTIONS.has(result.reason)) return { state: 'rejected' };
  if (result.reason === 'revoked' || result.reason === 'stream_cut') return { state: 'taken' };
  return result.reason === 'expired' ? expire(pipeline, ref) : result;
}

/** A record's size is not known until it has been read, so each is taken to be as large as the policy allows. */
function groupsOf(page: readonly WaitingRecord[], { setup }: Pipeline): WaitingRecord[][] {
  const largest = setup.policies.ingress?.value.maximum_message_bytes ?? MAX_MESSAGE_BYTES;
  const size = Math.ceil(setup.settings.max_queued_bytes / largest);
  const live = page.filter(({ expired }) => !expired);
  const groups = [page.filter(({ expired }) => expired)];
  while (live.length > 0) groups.push(live.splice(0, size));
  return groups;
}

/** One pass over what waits. Any number of workers and gateways may race: each record moves once. */
export async function workOnce(
  door: Door,
  { idleSeconds, tenant, signal, progress }: WorkOptions,
): Promise<WorkReport> {
  const report: WorkReport = { promoted: 0, rejected: 0, expired: 0, left: {} };
  let done = 0;
  const settle = async (record: WaitingRecord): Promise<void> => {
    const { pipeline } = door;
    const fate = await door.gate.run(0, undefined, () => (record.expired ? expire : resume)(pipeline, record));
    if (isDenial(fate)) {
      const left = report.left[fate.reason] ?? { count: 0, detail: fate.detail, tenant: record.tenant, id: record.id };
      report.left[fate.reason] = { ...left, count: left.count + 1 };
    } else if (fate.state !== 'taken') report[fate.state]++;
  };

  for await (const page of listWaiting(
    databaseOf(door.pipeline.setup, 'promoter'),
    idleSeconds ?? NEVER_IDLE_SECONDS,
  )) {
    const wanted = tenant === undefined ? page : page.filter((record) => record.tenant === tenant);
    for (const group of groupsOf(wanted, door.pipeline)) {
      if (signal?.aborted) return report;
      await Promise.all(group.map(settle));
      done += group.length;
      progress?.(done);
    }
  }
  return report;
}
