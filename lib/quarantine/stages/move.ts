// A change of state: its receipt, its row and its result.
import { randomUUID } from 'node:crypto';
import type { Signed } from '../../evidence/receipts.js';
import { sha256 } from '../../json/index.js';
import type { Code } from '../../json/screen.js';
import { withBindings } from '../bindings.js';
import type { BuiltFragment } from '../content/fragment.js';
import { asBuffer } from '../content/run.js';
import {
  CONTROL_ID,
  DOCUMENTS,
  type PromotionReceipt,
  type TransitionReceipt,
  type ValidationReceipt,
  VERSIONS,
} from '../documents.js';
import { type Denial, deny, isDenial, type Result } from '../reasons.js';
import type { Issued, IssuedProjection, Promoted, Receipted } from '../record.js';
import type { Decision, Unmoved } from '../store/decide.js';
import { outcomeOf } from './records.js';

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

export function decisionOf(move: Move, receipts: Signed[], place: number): Decision {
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

export function writeReceipt(
  move: Move,
  { policySha256, issuedAt }: { policySha256: string; issuedAt: string },
): Buffer {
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

export function reachedBy(move: Move, results: Result<Unmoved | undefined>[], place: number): Result<Reached> {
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
