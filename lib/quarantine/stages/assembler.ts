import type { Database } from '../../database/database.js';
import type { Signed } from '../../evidence/receipts.js';
import { parseTime } from '../../evidence/time.js';
import type { Presented } from '../content/present.js';
import { allOf, runContent } from '../content/run.js';
import { joinBytes } from '../content/source.js';
import { DOCUMENTS, type Fragment, type PromotionReceipt } from '../documents.js';
import type { Caller } from '../gate.js';
import { deny, isDenial, type Result } from '../reasons.js';
import { databaseOf, type Setup } from '../setup/setup.js';
import { load, loadHistory, type Release, type Scope, type Use } from '../store/load.js';
import { advance, eachLive } from './batch.js';
import { withFragment } from './lazy-fragment.js';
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
      advance(batch.map(unlessGivenUp), (live) => this.#load(live)),
    );
  }

  load(loading: Loading): Promise<Result<Loaded>> {
    return this.#batcher.add(loading);
  }

  async loadHistory(scope: Scope): Promise<Result<History>> {
    const { releases, truncated } = await loadHistory(this.#database, scope);
    const items: History['items'][number][] = [];
    for (const one of await this.#open(
      releases,
      releases.map(() => ({ scope })),
    )) {
      if (!isDenial(one)) items.push(withFragment({ id: one.id, text: one.text }, one.bytes));
      else if (one.reason !== 'expired') return one;
    }
    return { outcome: 'PASS', items, truncated };
  }

  async #load(uses: Use[]): Promise<Result<Loaded>[]> {
    const releases = await load(this.#database, uses);
    return eachLive(await this.#open(releases, uses), asLoaded, releases);
  }

  async #open(releases: Result<Release>[], expected: readonly Expected[]): Promise<Result<Presented>[]> {
    const verified = await advance(releases, (live) => this.#checkSignature(live, receiptOf));
    return allOf(eachLive(verified, presentRelease, { expected, now: Date.now() }));
  }
}

const unlessGivenUp = (loading: Loading): Result<Use> => loading.caller.gaveUp ?? loading;
const receiptOf = (release: Release): Signed => release.receipt;

function presentRelease(
  release: Release,
  { expected, now }: { expected: readonly Expected[]; now: number },
  place: number,
): Result<Presented> | Promise<Result<Presented>> {
  const receipt = readReceipt(release, expected[place] as Expected, now);
  if (isDenial(receipt)) return receipt;
  const bytes = release.pieces.length === 1 ? (release.pieces[0] as Buffer) : joinBytes(release.pieces);
  return runContent('present', { bytes, receipt }, bytes.length);
}

function asLoaded(presented: Presented, releases: Result<Release>[], place: number): Loaded {
  const { repeated } = releases[place] as Release;
  return withFragment({ outcome: 'PASS' as const, text: presented.text, repeated }, presented.bytes);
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
