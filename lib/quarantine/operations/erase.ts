import type { Database, SqlValue } from '../../database/database.js';
import { call } from '../store/call.js';
import { FIRST_ID, tenantsOf } from './read.js';

export interface EraseOptions {
  /** How long a record's bytes and evidence are kept after it expires. */
  readonly retentionSeconds: number;
  readonly tenant?: string | undefined;
  readonly progress?: ((records: number) => void) | undefined;
}

export interface Erasure {
  /** What had expired before this time is gone. */
  readonly before: string;
  records: number;
  heads: number;
  executions: number;
  routeDecisions: number;
}

const PAGE_ROWS = 1024;

/** Erases bytes and evidence, and leaves each record's row and delivery id, so that a replay is still refused. */
export async function erase(
  database: Database,
  { retentionSeconds, tenant: only, progress }: EraseOptions,
): Promise<Erasure> {
  // By the server's clock, so that a wrong clock here cannot erase early.
  const [cutoff] = await database.query<{ at: Date }>('SELECT now() - make_interval(secs => $1) AS at', [
    retentionSeconds,
  ]);
  const before = (cutoff as { at: Date }).at.toISOString();
  const erasure: Erasure = { before, records: 0, heads: 0, executions: 0, routeDecisions: 0 };

  for await (const tenant of tenantsOf(database, only)) {
    for (let after: string | null = FIRST_ID; after !== null; ) {
      const values: SqlValue[] = [tenant, after, before, PAGE_ROWS];
      const [page]: { erased: number; last_id: string | null }[] = await call(database, 'erase_records', values);
      erasure.records += page?.erased ?? 0;
      after = page?.last_id ?? null;
      progress?.(erasure.records);
    }
    const [heads] = await call<{ erased: number }>(database, 'erase_heads', [tenant, before]);
    const [executions] = await call<{ erase_executions: string }>(database, 'erase_executions', [tenant, before]);
    erasure.heads += Number(heads?.erased);
    erasure.executions += Number(executions?.erase_executions);
  }
  erasure.routeDecisions = await eraseDecisions(database, only, before);
  return erasure;
}

async function eraseDecisions(database: Database, tenant: string | undefined, before: string): Promise<number> {
  const values = [tenant ?? null, before, PAGE_ROWS];
  for (let erased = 0; ; ) {
    const [page] = await call<{ decisions: number; inputs: number }>(database, 'erase_decisions', values);
    if (page === undefined || page.decisions + page.inputs === 0) return erased;
    erased += page.decisions;
  }
}
