import type { Database } from '../../database/database.js';
import { headDigestOf, type Signed, type SignedHead } from '../../evidence/receipts.js';
import { sha256 } from '../../json/index.js';
import { deny, isDenial, isReason, type Result } from '../reasons.js';
import { call, columnsOf, inBatch } from './call.js';

/** Where a fragment may be used. */
export interface Scope {
  readonly tenant: string;
  readonly target: string;
  readonly workScope: string;
}

export interface Use {
  readonly id: string;
  readonly scope: Scope;
  readonly useId: string;
}

/** What the database handed over. None of it has been verified yet. */
export interface Release {
  readonly receipt: Signed;
  readonly pieces: Buffer[];
  readonly repeated: boolean;
}

interface Row {
  readonly place: number;
  readonly status: string;
  /** Null on a refusal, and on a release that did not fit into the reply. */
  readonly receipt: Buffer | null;
  readonly bundle: Buffer;
  readonly piece: Buffer;
}

function gather(rows: readonly Row[], length: number): Result<Release>[] {
  const heads = new Map<string | undefined, SignedHead>();
  for (const { status, receipt: payload, bundle } of rows) {
    if (status !== 'head' || payload === null) continue;
    const head = { sha256: sha256(payload), payload, bundle };
    heads.set(head.sha256, head);
  }
  const missing = deny('stored_evidence_invalid', 'The fragment is missing');
  const results = new Array<Result<Release>>(length).fill(missing);
  for (const { place, status, receipt: payload, bundle, piece } of rows) {
    if (place === 0) continue;
    const earlier = results[place - 1] as Result<Release>;
    if ('pieces' in earlier) earlier.pieces.push(piece);
    else if (isReason(status)) results[place - 1] = deny(status);
    else if (payload !== null) {
      const receipt = { payload, bundle, head: heads.get(headDigestOf(bundle)) };
      results[place - 1] = { receipt, pieces: [piece], repeated: status === 'repeated' };
    }
  }
  return results;
}

const rowOf = ({ id, scope, useId }: Use): string[] => [scope.tenant, id, scope.target, scope.workScope, useId];
const isUnsent = (row: Row): boolean => row.receipt === null && !isReason(row.status);

/** Spends each fragment's one use. */
export function load(database: Database, uses: readonly Use[]): Promise<Result<Release>[]> {
  return inBatch(uses, async (batch) => {
    const rows = await call<Row>(database, 'load', columnsOf(batch, rowOf, undefined));
    const results = gather(rows, batch.length);
    const unsent = rows.filter(isUnsent);
    const later = await load(
      database,
      unsent.map(({ place }) => batch[place - 1] as Use),
    );
    unsent.forEach(({ place, status }, index) => {
      const result = later[index] as Result<Release>;
      results[place - 1] = isDenial(result) ? result : { ...result, repeated: status === 'repeated' };
    });
    return results;
  });
}

const MAX_HISTORY_ITEMS = 1000;
const MAX_HISTORY_BYTES = 32 * 1024 * 1024;

/** Oldest first. */
export async function loadHistory(
  database: Database,
  { tenant, target, workScope }: Scope,
): Promise<{ releases: Result<Release>[]; truncated: boolean }> {
  const rows = await call<Row>(database, 'load_history', [
    tenant,
    target,
    workScope,
    MAX_HISTORY_ITEMS,
    MAX_HISTORY_BYTES,
  ]);
  const length = rows.reduce((most, row) => Math.max(most, row.place), 0);
  return { releases: gather(rows, length).reverse(), truncated: rows.some((row) => row.status === 'more') };
}
