import { LRUCache } from 'lru-cache';
import { mismatch } from '../bindings.js';
import type { QuarantineReceipt } from '../documents.js';
import { keyOf } from '../ids.js';
import type { Fault } from './reasons.js';
import type { Replayed } from './replay-record.js';

/** Above the most chunks that one stream may have by default. */
const MAX_LINKS = 250_000;

function identityOf(receipt: QuarantineReceipt, rawSha256: string, mergedInto = ''): string {
  return keyOf(receipt.source_agent_id, receipt.target_agent_id, receipt.work_scope_id, rawSha256, mergedInto);
}

/** Holds what one record says of another to what that other says of itself, whichever of the two comes first. */
export class Links {
  readonly #said = new LRUCache<string, string>({ maxSize: MAX_LINKS, sizeCalculation: () => 1 });

  check({ receipt, decision, projection }: Replayed): Fault | undefined {
    if (receipt === undefined) return undefined;
    const { quarantine_id: id, raw_sha256: raw, readmits } = receipt;
    if (readmits !== undefined && !this.#agrees(readmits, identityOf(receipt, raw))) {
      return mismatch('record that it readmits', 'message');
    }
    for (const chunk of projection?.assembled_from ?? []) {
      if (!this.#agrees(chunk.quarantine_id, identityOf(receipt, chunk.raw_sha256, id))) {
        return mismatch('chunk that it was assembled from', 'message');
      }
    }
    if (decision === undefined || decision.outcome === 'PASS') return undefined;
    const agrees = this.#agrees(id, identityOf(receipt, raw, decision.merged_into));
    return agrees ? undefined : mismatch('record that names it', 'message');
  }

  #agrees(id: string, identity: string): boolean {
    const earlier = this.#said.get(id);
    // A copy, because a string from a parsed document may keep the whole document alive.
    if (earlier === undefined) this.#said.set(Buffer.from(id).toString(), identity);
    return (earlier ?? identity) === identity;
  }
}
