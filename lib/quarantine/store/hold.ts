import type { Database } from '../../database/database.js';
import type { Signed } from '../../evidence/receipts.js';
import type { Result } from '../reasons.js';
import type { Receipted } from '../record.js';
import { call, inBatch } from './call.js';
import { HeadColumns } from './heads.js';

export interface Holding {
  readonly receipt: Receipted;
  readonly transport: Signed;
  readonly raw: Buffer;
  readonly deliveryKey: string | null;
  readonly contentSha256: string | null;
  readonly artifactKey: string | null;
  readonly artifactText: Buffer | null;
}

/** The record that had already taken a body's id. */
export interface Taken {
  readonly first_id: string;
  readonly same: boolean;
}

/** Stores bodies whose receipts share their times. Gives undefined for each that is now durably in quarantine. */
export function hold(database: Database, holdings: readonly Holding[]): Promise<Result<Taken | undefined>[]> {
  return inBatch(holdings, async (batch) => {
    const values = batch.map(({ receipt }) => receipt.value);
    const heads = new HeadColumns();
    for (const { receipt, transport } of batch) heads.add(receipt.value.tenant_id, transport);
    const rows = await call<Taken & { refused_id: string }>(database, 'hold', [
      values[0]?.created_at ?? null,
      values[0]?.expires_at ?? null,
      values.map((value) => value.tenant_id),
      values.map((value) => value.quarantine_id),
      values.map((value) => value.source_agent_id),
      values.map((value) => value.target_agent_id),
      values.map((value) => value.work_scope_id),
      values.map((value) => value.chunk === 'streamed'),
      batch.map((item) => item.deliveryKey),
      batch.map((item) => item.contentSha256),
      batch.map((item) => item.raw),
      values.map((value) => value.raw_sha256),
      batch.map((item) => item.transport.payload),
      batch.map((item) => item.transport.bundle),
      batch.map((item) => item.receipt.signed.payload),
      batch.map((item) => item.receipt.sha256),
      batch.map((item) => item.receipt.signed.bundle),
      batch.map(({ receipt }) => heads.add(receipt.value.tenant_id, receipt.signed)),
      batch.map((item) => item.artifactKey),
      batch.map((item) => item.artifactText),
      ...heads.values(),
    ]);
    const taken = new Map(rows.map((row) => [row.refused_id, row]));
    return values.map((value) => taken.get(value.quarantine_id));
  });
}
