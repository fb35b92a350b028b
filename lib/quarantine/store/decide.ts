import type { Database } from '../../database/database.js';
import type { Signed } from '../../evidence/receipts.js';
import type { Result } from '../reasons.js';
import type { Receipted, State } from '../record.js';
import { byPlace, call, inBatch } from './call.js';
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
}

/** A record that did not move. Its state is null if the stored row is not the one that the receipt describes. */
export interface Unmoved {
  readonly state: State | null;
  readonly reason: string | null;
  readonly codes: string | null;
  readonly expired: boolean | null;
}

/** Moves records by compare-and-swap. Gives undefined for each that has durably moved. */
export function decide(database: Database, all: readonly Decision[]): Promise<Result<Unmoved | undefined>[]> {
  return inBatch(all, async (decisions) => {
    const records = decisions.map(({ record }) => record.value);
    const heads = new HeadColumns();
    for (const { record, validation, projection } of decisions) {
      heads.add(record.value.tenant_id, validation);
      heads.add(record.value.tenant_id, projection);
    }
    const rows = await call<Unmoved & { place: number }>(database, 'decide', [
      records.map((record) => record.tenant_id),
      records.map((record) => record.quarantine_id),
      decisions.map((decision) => decision.previousVersion),
      decisions.map((decision) => decision.record.sha256),
      records.map((record) => record.target_agent_id),
      records.map((record) => record.work_scope_id),
      records.map((record) => record.expires_at),
      decisions.map((decision) => decision.state),
      decisions.map((decision) => decision.reason),
      decisions.map((decision) => decision.codes.join()),
      decisions.map((decision) => decision.receipt.payload),
      decisions.map((decision) => decision.receipt.bundle),
      decisions.map(({ record, receipt }) => heads.add(record.value.tenant_id, receipt)),
      decisions.map((decision) => decision.validation?.payload ?? null),
      decisions.map((decision) => decision.validation?.bundle ?? null),
      decisions.map((decision) => decision.projection?.payload ?? null),
      decisions.map((decision) => decision.projection?.bundle ?? null),
      decisions.map((decision) => decision.fragment ?? null),
      decisions.map((decision) => decision.fragment?.length ?? 0),
      ...heads.values(),
    ]);
    return byPlace(rows, decisions.length);
  });
}
