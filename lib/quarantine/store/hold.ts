import type { Database, SqlValue } from '../../database/database.js';
import type { Signed } from '../../evidence/receipts.js';
import type { Result } from '../reasons.js';
import type { Receipted } from '../record.js';
import { byPlace, call, columnsOf, inBatch } from './call.js';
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

function rowOf(holding: Holding, heads: HeadColumns): SqlValue[] {
  const { receipt, transport } = holding;
  const { value, signed } = receipt;
  heads.add(value.tenant_id, transport);
  return [
    value.tenant_id,
    value.quarantine_id,
    value.source_agent_id,
    value.target_agent_id,
    value.work_scope_id,
    value.chunk === 'streamed',
    holding.deliveryKey,
    holding.contentSha256,
    holding.raw,
    value.raw_sha256,
    transport.payload,
    transport.bundle,
    signed.payload,
    receipt.sha256,
    signed.bundle,
    heads.add(value.tenant_id, signed),
    holding.artifactKey,
    holding.artifactText,
  ];
}

/** Stores bodies whose receipts share their times. Gives undefined for each that is now durably in quarantine. */
export function hold(database: Database, holdings: readonly Holding[]): Promise<Result<Taken | undefined>[]> {
  return inBatch(holdings, async (batch) => {
    const { created_at, expires_at } = (batch[0] as Holding).receipt.value;
    const heads = new HeadColumns();
    const values = [created_at, expires_at, ...columnsOf(batch, rowOf, heads), ...heads.values()];
    return byPlace(await call<Taken & { place: number }>(database, 'hold', values), batch.length);
  });
}
