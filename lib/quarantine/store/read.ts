import type { Database } from '../../database/database.js';
import type { Signed } from '../../evidence/receipts.js';
import { sha256 } from '../../json/index.js';
import { ARTIFACT_WINDOW_BYTES } from '../content/examine.js';
import { deny, type Result } from '../reasons.js';
import type { RecordRef, State } from '../record.js';
import { byPlace, call, columnsOf, inBatch } from './call.js';

export interface Standing {
  readonly state: State;
  readonly reason: string | null;
  /** Comma-separated. */
  readonly codes: string | null;
}

export interface StoredRecord extends Standing {
  /** Missing once the record has been erased. It has not been verified yet. */
  readonly receipt: Signed | undefined;
}

interface RecordRow extends Standing {
  readonly place: number;
  readonly receipt: Buffer | null;
  readonly bundle: Buffer;
  readonly head_payload: Buffer | null;
  readonly head_bundle: Buffer;
}

const rowOf = ({ tenant, id }: RecordRef): string[] => [tenant, id];

function storedRecord(row: RecordRow): StoredRecord {
  const { state, reason, codes, receipt, bundle, head_payload: payload } = row;
  const head = payload === null ? undefined : { sha256: sha256(payload), payload, bundle: row.head_bundle };
  return { state, reason, codes, receipt: receipt === null ? undefined : { payload: receipt, bundle, head } };
}

export function readRecords(database: Database, refs: readonly RecordRef[]): Promise<Result<StoredRecord>[]> {
  return inBatch(refs, async (batch) => {
    const rows = await call<RecordRow>(database, 'read_records', columnsOf(batch, rowOf, undefined));
    return byPlace(rows, batch.length).map((row) => (row === undefined ? deny('not_found') : storedRecord(row)));
  });
}

/** Undefined once the record has moved or expired. */
export async function readRawMessage(database: Database, { tenant, id }: RecordRef): Promise<Buffer | undefined> {
  return (await call<{ read_raw: Buffer }>(database, 'read_raw', [tenant, id]))[0]?.read_raw;
}

/** Empty for a chunk that has already moved, which nothing can promote again. */
export function readPrecedingText(database: Database, refs: readonly RecordRef[]): Promise<Result<{ text: string }>[]> {
  return inBatch(refs, async (batch) => {
    const values = [...columnsOf(batch, rowOf, undefined), ARTIFACT_WINDOW_BYTES];
    const rows = await call<{ place: number; preceding_text: Buffer }>(database, 'read_preceding_text', values);
    return byPlace(rows, batch.length).map((row) => ({ text: row?.preceding_text.toString() ?? '' }));
  });
}

export interface WaitingRecord extends RecordRef {
  readonly expired: boolean;
}

const PAGE_SIZE = 256;

/** Pages of the records that nothing has decided within `idleSeconds`, or before they expired. */
export async function* listWaiting(database: Database, idleSeconds: number): AsyncGenerator<WaitingRecord[]> {
  let after: RecordRef | undefined = { tenant: '', id: '00000000-0000-0000-0000-000000000000' };
  while (after !== undefined) {
    const page: WaitingRecord[] = await call(database, 'list_waiting', [
      after.tenant,
      after.id,
      idleSeconds,
      PAGE_SIZE,
    ]);
    if (page.length > 0) yield page;
    after = page[PAGE_SIZE - 1];
  }
}
