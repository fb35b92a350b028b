import type { Database } from '../../database/database.js';
import type { SignedPolicy } from '../../evidence/policy.js';
import { call } from './call.js';

/** Gives a function to await before storing a receipt that names the policy. It stores the policy once. */
export function policyKeeper(database: Database, { payload, bundle }: SignedPolicy<unknown>): () => Promise<unknown> {
  let kept: Promise<unknown> | undefined;
  return () => {
    kept ??= call(database, 'keep_policy', [payload, bundle]).catch((error) => {
      kept = undefined;
      throw error;
    });
    return kept;
  };
}
