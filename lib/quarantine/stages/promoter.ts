import type { Database } from '../../database/database.js';
import { naming } from '../../evidence/outcome.js';
import type { SignedPolicy } from '../../evidence/policy.js';
import type { ReceiptSigner, Signed } from '../../evidence/receipts.js';
import { checkValidation } from '../bindings.js';
import type { BuiltFragment } from '../content/fragment.js';
import { allOf, runContent } from '../content/run.js';
import type { TransitionReceipt } from '../documents.js';
import type { PromotionPolicy } from '../policies.js';
import { type Denial, isDenial, type QuarantineReason, type Result } from '../reasons.js';
import { databaseOf, policyOf, type Setup } from '../setup/setup.js';
import { decide } from '../store/decide.js';
import { policyKeeper } from '../store/policies.js';
import { advance, each, eachLive } from './batch.js';
import { type Candidate, decisionOf, type Move, type Reached, reachedBy, writeReceipt } from './move.js';
import { rejection } from './records.js';
import { type SignatureCheck, type StageQueue, signatureCheck, signerOf, stageBatcher } from './stage.js';

/** Faults of a properly signed projection, which no later attempt could mend. */
const REJECTING: ReadonlySet<QuarantineReason> = new Set(['empty_projection', 'projection_too_large']);

/** Checks a record's evidence, builds its fragment, and signs and stores every change of state. */
export class Promoter {
  readonly #policy: SignedPolicy<PromotionPolicy>;
  readonly #database: Database;
  readonly #keepPolicy: () => Promise<unknown>;
  readonly #signer: ReceiptSigner;
  readonly #checks: Readonly<Record<keyof Candidate, SignatureCheck>>;
  readonly #candidates: StageQueue<Candidate, Result<Reached>>;
  readonly #moves: StageQueue<Move, Result<Reached>>;

  constructor(setup: Setup) {
    this.#signer = signerOf(setup, 'promotion');
    this.#database = databaseOf(setup, 'promoter');
    this.#policy = policyOf(setup, 'promotion');
    this.#keepPolicy = policyKeeper(this.#database, this.#policy);
    this.#checks = {
      record: signatureCheck(setup, 'quarantine'),
      projection: signatureCheck(setup, 'projection'),
      validation: signatureCheck(setup, 'validation'),
    };
    this.#candidates = stageBatcher(setup, 'promote', (batch) => this.#promote(batch));
    this.#moves = stageBatcher(setup, 'transition', (batch) => this.#store(batch, Date.now()));
  }

  /** Promotes the record, or rejects it for good if its own evidence says no. Other evidence leaves it as it is. */
  promote(candidate: Candidate): Promise<Result<Reached>> {
    return this.#candidates.add(candidate, candidate.projection.signed.payload.length);
  }

  move(
    move: Move & { readonly state: TransitionReceipt['outcome']; readonly reason: string },
  ): Promise<Result<Reached>> {
    return this.#moves.add(move);
  }

  async #promote(batch: Candidate[]): Promise<Result<Reached>[]> {
    let verified: Result<Candidate>[] = batch;
    for (const name of ['record', 'projection', 'validation'] as const) {
      verified = await advance(verified, (live) => this.#checks[name](live, SIGNED_PARTS[name]));
    }
    const now = Date.now();
    const moves = await allOf(eachLive(verified, judge, { policy: this.#policy.value, now }));
    return advance(moves, (live) => this.#store(live, now));
  }

  /** `now` is when the evidence was judged, so that a replay as of the receipt's time judges it the same. */
  async #store(moves: Move[], now: number): Promise<Result<Reached>[]> {
    const shared = { policySha256: this.#policy.sha256, issuedAt: new Date(now).toISOString() };
    const receipts = await this.#signer.sign(each(moves, writeReceipt, shared));
    await this.#keepPolicy();
    return each(moves, reachedBy, await decide(this.#database, each(moves, decisionOf, receipts)));
  }
}

const SIGNED_PARTS: Readonly<Record<keyof Candidate, (candidate: Candidate) => Signed>> = {
  record: ({ record }) => record.signed,
  projection: ({ projection }) => projection.signed,
  validation: ({ validation }) => validation.signed,
};

function judge(
  evidence: Candidate,
  { policy, now }: { policy: PromotionPolicy; now: number },
): Result<Move> | Promise<Result<Move>> {
  const { record, projection, validation } = evidence;
  const fault = checkValidation(validation.value, record.value, projection.sha256, policy, now);
  if (fault !== undefined) return fault;
  if (validation.value.outcome === 'FAIL') {
    const { codes = [], fields = [] } = validation.value;
    const where = fields.length > 0 ? ` at ${fields.join(', ')}` : '';
    return reject(evidence, rejection('suspicious_content', codes, record.value.quarantine_id, where));
  }
  const { payload } = projection.signed;
  const built = runContent(
    'buildFragment',
    { record: record.value, payload, value: projection.value, items: projection.items, policy },
    payload.length,
  );
  return built instanceof Promise ? built.then((fragment) => conclude(evidence, fragment)) : conclude(evidence, built);
}

function reject(evidence: Candidate, denial: Denial): Move {
  return { record: evidence.record, state: 'REJECTED', reason: denial.reason, evidence, denial };
}

function conclude(evidence: Candidate, fragment: Result<BuiltFragment>): Result<Move> {
  const { record } = evidence;
  if (!isDenial(fragment)) return { record, state: 'PROMOTED', evidence, fragment };
  return REJECTING.has(fragment.reason) ? reject(evidence, naming(fragment, record.value.quarantine_id)) : fragment;
}
