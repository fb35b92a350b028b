import type { Database } from '../database/database.js';
import { AirlockError } from '../json/error.js';
import type { Decision } from './decision.js';
import type { Blob } from './fetch/fetcher.js';
import type { Mark } from './mark.js';

const READ_MARK = `SELECT kind, series, version::text, sha256 FROM airlock.discovery_marks
  WHERE tenant_id = $1 AND kind = $2 AND series = $3`;
const SWAP_MARK = 'SELECT airlock.swap_discovery_mark($1, $2, $3, $4, $5, $6) AS swapped';
const KNOWN_INPUTS = 'SELECT sha256 FROM airlock.discovery_inputs WHERE tenant_id = $1 AND sha256 = ANY ($2::text[])';
const KEEP_DECISION = 'SELECT airlock.keep_discovery_decision($1, $2, $3, $4, $5, $6, $7::text[], $8::bytea[])';

// A swap fails only because another process raised the mark, so each retry needs a still newer document.
const MAX_SWAPS = 16;

/** Raises a mark by compare-and-set, and returns the one that it was compared with. */
export async function advanceMark(database: Database, tenant: string, mark: Mark): Promise<Mark | undefined> {
  const key = [tenant, mark.kind, mark.series];
  for (let attempt = 0; attempt < MAX_SWAPS; attempt++) {
    const [stored] = await database.query<Mark>(READ_MARK, key);
    if (stored !== undefined && BigInt(stored.version) >= BigInt(mark.version)) return stored;
    const values = [...key, stored?.version ?? null, mark.version, mark.sha256];
    const [result] = await database.query<{ swapped: boolean }>(SWAP_MARK, values);
    if (result?.swapped) return stored;
  }
  throw new AirlockError('database_error', 'A discovery mark kept changing');
}

interface StoredDecision {
  readonly decision: Decision;
  readonly payload: Buffer;
  readonly bundle: Buffer;
  readonly inputs: readonly Blob[];
}

/** Stores a decision with its inputs in one transaction. An input that is there already, such as a CRL, is not sent. */
export async function keepDecision(
  database: Database,
  { decision, payload, bundle, inputs }: StoredDecision,
): Promise<void> {
  const { tenant_id, decision_id, decided_at, outcome } = decision;
  const digests = inputs.map(({ sha256 }) => sha256);
  const rows = await database.query<{ sha256: string }>(KNOWN_INPUTS, [tenant_id, digests]);
  const known = new Set(rows.map(({ sha256 }) => sha256));
  const keep = (sent: readonly Blob[]): Promise<unknown> => {
    const bytes = sent.map((input) => input.bytes);
    return database.query(KEEP_DECISION, [
      tenant_id,
      decision_id,
      decided_at,
      outcome,
      payload,
      bundle,
      digests,
      bytes,
    ]);
  };
  try {
    await keep(inputs.filter(({ sha256 }) => !known.has(sha256)));
  } catch (error) {
    if (!(error instanceof AirlockError && error.code === 'read_back_mismatch')) throw error;
    // A sweep may have erased an input since it was looked up.
    await keep(inputs);
  }
}
