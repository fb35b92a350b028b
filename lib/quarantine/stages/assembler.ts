import type { Database } from '../../database/database.js';
import { parseTime } from '../../evidence/time.js';
import type { Presented } from '../content/present.js';
import { allOf, runContent } from '../content/run.js';
import { joinBytes } from '../content/source.js';
import { DOCUMENTS, type Fragment, type PromotionReceipt } from '../documents.js';
import type { Caller } from '../gate.js';
import { advance, attempt, deny, isDenial, type Result } from '../reasons.js';
import { databaseOf, type Setup } from '../setup/setup.js';
import { load, loadHistory, type Release, type Scope, type Use } from '../store/load.js';
import { type SignatureCheck, type StageQueue, signatureCheck, stageBatcher } from './stage.js';

export interface Sealed {
  readonly fragment: Fragment;
  /** The sealed block, for the model's untrusted-data channel. */
  readonly text: string;
}

export interface Loaded extends Sealed {
  readonly outcome: 'PASS';
  /** The same `useId` had already loaded it. */
  readonly repeated: boolean;
}

export interface History {
  readonly outcome: 'PASS';
  /** Oldest first. */
  readonly items: readonly (Sealed & { readonly id: string })[];
  /** Older fragments were left out, past 1,000 of them or 32 MiB. */
  readonly truncated: boolean;
}

interface Loading extends Use {
  readonly caller: Caller;
}

/** Without an id, any record of the scope will do. */
type Expected = Pick<Use, 'scope'> & { readonly id?: string };

const UNVERIFIED = deny('stored_evidence_invalid', 'The stored promotion receipt does not verify for this record');

/** The only way out. It trusts the promotion key and nothing that the database says. */
export class Assembler {
  readonly #database: Database;
  readonly #checkSignature: SignatureCheck;
  readonly #batcher: StageQueue<Loading, Result<Loaded>>;

  constructor(setup: Setup) {
    this.#database = databaseOf(setup, 'assembler');
    this.#checkSignature = signatureCheck(setup, 'promotion', UNVERIFIED);
    this.#batcher = stageBatcher(setup, 'load', (batch) =>
      // A caller that has given up must not spend the one use.
      advance(
        batch.map((one) => one.caller.gaveUp ?? one),
        (live) => this.#load(live),
      ),
    );
  }

  load(loading: Loading): Promise<Result<Loaded>> {
    return this.#batcher.add(loading);
  }

  async loadHistory(scope: Scope): Promise<Result<History>> {
    const { releases, truncated } = await loadHistory(this.#database, scope);
    const items: History['items'][number][] = [];
    for (const one of await this.#open(releases, () => ({ scope }))) {
      if (!isDenial(one)) items.push(withFragment({ id: one.id, text: one.text }, one));
      else if (one.reason !== 'expired') return one;
    }
    return { outcome: 'PASS', items, truncated };
  }

  async #load(uses: Use[]): Promise<Result<Loaded>[]> {
    const releases = await load(this.#database, uses);
    const opened = await this.#open(releases, (place) => uses[place] as Use);
    return opened.map((one, place) => {
      if (isDenial(one)) return one;
      return withFragment(
        { outcome: 'PASS' as const, text: one.text, repeated: (releases[place] as Release).repeated },
        one,
      );
    });
  }

  async #open(releases: Result<Release>[], expectedAt: (place: number) => Expected): Promise<Result<Presented>[]> {
    const verified = await advance(releases, (live) => this.#checkSignature(live, (one) => one.receipt));
    const now = Date.now();
    return allOf(
      verified.map((release, place) => {
        if (isDenial(release)) return release;
        const receipt = attempt(() => readReceipt(release, expectedAt(place), now));
        if (isDenial(receipt)) return receipt;
        const bytes = release.pieces.length === 1 ? (release.pieces[0] as Buffer) : joinBytes(release.pieces);
        return runContent('present', { bytes, receipt }, bytes.length);
      }),
    );
  }
}

function readReceipt(release: Release, { scope, id }: Expected, now: number): Result<PromotionReceipt> {
  const receipt = DOCUMENTS.promotion.read(release.receipt.payload);
  const isBound =
    receipt.tenant_id === scope.tenant &&
    receipt.target_agent_id === scope.target &&
    receipt.work_scope_id === scope.workScope &&
    (id === undefined || receipt.quarantine_id === id);
  if (!isBound) return UNVERIFIED;
  return parseTime(receipt.expires_at) > now ? receipt : deny('expired');
}

/** A large fragment is parsed only if it is asked for, since most callers want the sealed text alone. */
function withFragment<Rest extends object>(
  rest: Rest,
  { fragment, bytes }: Presented,
): Rest & { readonly fragment: Fragment } {
  if (fragment !== undefined) return Object.assign(rest, { fragment });
  let parsed: Fragment | undefined;
  const get = (): Fragment => (parsed ??= DOCUMENTS.fragment.read(bytes));
  return Object.defineProperty(rest, 'fragment', { enumerable: true, get }) as never;
}
