import type { SqlValue } from '../../database/database.js';
import type { Signed, SignedHead } from '../../evidence/receipts.js';

/** The Merkle heads that one statement stores, each once for every tenant that has a receipt under it. */
export class HeadColumns {
  readonly #heads = new Map<string, { head: SignedHead; number: number; tenants: Set<string> }>();

  /** The number, from 1, by which the statement knows this receipt's head. */
  add(tenant: string, signed: Signed | undefined): number | null {
    const head = signed?.head;
    if (head === undefined) return null;
    let entry = this.#heads.get(head.sha256);
    if (entry === undefined) {
      entry = { head, number: this.#heads.size + 1, tenants: new Set() };
      this.#heads.set(head.sha256, entry);
    }
    entry.tenants.add(tenant);
    return entry.number;
  }

  values(): SqlValue[] {
    const entries = [...this.#heads.values()];
    return [
      entries.flatMap(({ tenants }) => [...tenants]),
      entries.flatMap(({ tenants, number }) => Array.from(tenants, () => number)),
      entries.map(({ head }) => head.sha256),
      entries.map(({ head }) => head.payload),
      entries.map(({ head }) => head.bundle),
    ];
  }
}
