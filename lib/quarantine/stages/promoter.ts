import { randomUUID } from 'node:crypto';
import type { Database } from '../../database/database.js';
import type { SignedPolicy } from '../../evidence/policy.js';
import type { ReceiptSigner, Signed } from '../../evidence/receipts.js';
import { sha256 } from '../../json/index.js';
import type { Code } from '../../json/screen.js';
import { checkValidation, withBindings } from '../bindings.js';
import type { BuiltFragment } from '../content/fragment.js';
import { allOf, asBuffer, runContent } from '../content/run.js';
import {
  CONTROL_ID,
  DOCUMENTS,
  type PromotionReceipt,
  type TransitionReceipt,
  type ValidationReceipt,
  VERSIONS,
} from '../documents.js';
import type { PromotionPolicy } from '../policies.js';
import { type Denial, deny, isDenial, type QuarantineReason, type Result } from '../reasons.js';
import type { Issued, IssuedProjection, Promoted, Receipted } from '../record.js';
import { databaseOf, policyOf, type Setup } from '../setup/setup.js';
import { type Decision, decide, type Unmoved } from '../store/decide.js';
import { policyKeeper } from '../store/policies.js';
import { advance, each, eachLive } from './batch.js';
import { outcomeOf, rejection } from './records.js';
import { type SignatureCheck, type StageQueue, signatureCheck, signerOf, stageBatcher } from './stage.js';

/** A record with the evidence for its promotion. */
export interface Candidate {
  readonly record: Receipted;
  readonly projection: IssuedProjection;
  readonly validation: Issued<ValidationReceipt>;
}

/** A move out of quarantine, or a revocation. */
export interface Move {
  readonly record: Receipted;
  readonly state: 'PROMOTED' | TransitionReceipt['outcome'];
  readonly reason?: string;
  readonly mergedInto?: string;
  readonly evidence?: Candidate;
  readonly fragment?: BuiltFragment;
  /** What the caller is told once a rejection is stored. */
  readonly denial?: Denial;
}

/** The result that a record has reached, and whether this call is what took it there. */
export interface Reached {
  readonly moved: boolean;
  readonly result: Result<Promoted>;
}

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
  return REJECTING.has(fragment.reason) ? reject(evidence, { ...fragment, id: record.value.quarantine_id }) : fragment;
}

function decisionOf(move: Move, receipts: Signed[], place: number): Decision {
  return {
    record: move.record,
    previousVersion: previousVersion(move),
    state: move.state,
    reason: move.reason ?? null,
    codes: codesOf(move),
    receipt: receipts[place] as Signed,
    validation: move.evidence?.validation.signed,
    projection: move.evidence?.projection.signed,
    fragment: move.fragment && asBuffer(move.fragment.bytes),
    shared: move.fragment?.shared,
  };
}

const previousVersion = (move: Move): number => (move.state === 'REVOKED' ? 1 : 0);
const codesOf = (move: Move): string[] => move.evidence?.validation.value.codes ?? [];

function writeReceipt(move: Move, { policySha256, issuedAt }: { policySha256: string; issuedAt: string }): Buffer {
  const { record, state, evidence, fragment } = move;
  const { value } = record;
  // One shape for both documents, because each writer takes only its own fields.
  const fields = {
    schema_version: state === 'PROMOTED' ? VERSIONS.promotion : VERSIONS.transition,
    control_id: CONTROL_ID,
    outcome: state === 'PROMOTED' ? 'PASS' : state,
    quarantine_receipt_sha256: record.sha256,
    promotion_policy_sha256: policySha256,
    validation_receipt_sha256: evidence?.validation.sha256,
    validation_bundle_sha256: evidence && sha256(evidence.validation.signed.bundle),
    projection_sha256: evidence?.projection.sha256,
    projection_bundle_sha256: evidence && sha256(evidence.projection.signed.bundle),
    context_fragment_sha256: fragment?.sha256,
    codes: codesOf(move),
    reason: move.reason,
    merged_into: move.mergedInto,
    issued_at: issuedAt,
    expires_at: value.expires_at,
    nonce: randomUUID(),
    previous_row_version: previousVersion(move),
  };
  const receipt = withBindings(fields, value);
  return state === 'PROMOTED'
    ? DOCUMENTS.promotion.write(receipt as PromotionReceipt)
    : DOCUMENTS.transition.write(receipt as TransitionReceipt);
}

function reachedBy(move: Move, results: Result<Unmoved | undefined>[], place: number): Result<Reached> {
  const unmoved = results[place];
  if (isDenial(unmoved)) return unmoved;
  const id = move.record.value.quarantine_id;
  if (unmoved === undefined) {
    if (move.state === 'PROMOTED')
      return { moved: true, result: { outcome: 'PASS', id, codes: codesOf(move) as Code[] } };
    return {
      moved: true,
      result: move.denial ?? outcomeOf({ state: move.state, reason: move.reason ?? null, codes: null }, id),
    };
  }
  const { state, reason, codes, expired } = unmoved;
  if (state === null) return deny('stored_evidence_invalid', 'The stored record is not the one in its receipt');
  if (state === 'QUARANTINED' && !expired) return deny('not_promoted');
  return { moved: false, result: outcomeOf({ state, reason, codes }, id) };
}
