import type { Database, SqlValue } from '../../database/database.js';
import type { Signed } from '../../evidence/receipts.js';
import type { SharedRun } from '../content/fragment.js';
import type { Result } from '../reasons.js';
import type { Receipted, State } from '../record.js';
import { byPlace, call, columnsOf, inBatch } from './call.js';
import { HeadColumns } from './heads.js';

export interface Decision {
  readonly record: Receipted;
  readonly previousVersion: number;
  readonly state: Exclude<State, 'QUARANTINED'>;
  readonly reason: string | null;
  readonly codes: readonly string[];
  readonly receipt: Signed;
  readonly validation?: Signed | undefined;
  readonly projection?: Signed | undefined;
  readonly fragment?: Buffer | undefined;
  readonly shared?: SharedRun | undefined;
}

/** A record that did not move. Its state is null if the stored row is not the one that the receipt describes. */
export interface Unmoved {
  readonly state: State | null;
  readonly reason: string | null;
  readonly codes: string | null;
  readonly expired: boolean | null;
}

function withoutRun(projection: Buffer, shared: SharedRun | undefined): Buffer {
  if (shared === undefined) return projection;
  const { inProjection, length } = shared;
  return Buffer.concat([projection.subarray(0, inProjection), projection.subarray(inProjection + length)]);
}

function rowOf(decision: Decision, heads: HeadColumns): SqlValue[] {
  const { record, receipt, validation, projection, fragment, shared } = decision;
  const { value } = record;
  heads.add(value.tenant_id, validation);
  heads.add(value.tenant_id, projection);
  return [
    value.tenant_id,
    value.quarantine_id,
    decision.previousVersion,
    record.sha256,
    value.target_agent_id,
    value.work_scope_id,
    value.expires_at,
    decision.state,
    decision.reason,
    decision.codes.join(),
    receipt.payload,
    receipt.bundle,
    heads.add(value.tenant_id, receipt),
    validation?.payload ?? null,
    validation?.bundle ?? null,
    projection ? withoutRun(projection.payload, shared) : null,
    projection?.bundle ?? null,
    fragment ?? null,
    fragment?.length ?? 0,
    shared?.inProjection ?? 0,
    shared?.inFragment ?? 0,
    shared?.length ?? 0,
  ];
}

/** Moves records by compare-and-swap. Gives undefined for each that has durably moved. */
export function decide(database: Database, decisions: readonly Decision[]): Promise<Result<Unmoved | undefined>[]> {
  return inBatch(decisions, async (batch) => {
    const heads = new HeadColumns();
    const values = [...columnsOf(batch, rowOf, heads), ...heads.values()];
    return byPlace(await call<Unmoved & { place: number }>(database, 'decide', values), batch.length);
  });
}
