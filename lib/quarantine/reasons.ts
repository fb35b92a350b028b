import { type DenialOf, type Deny, denials, type ReasonTable } from '../evidence/outcome.js';
import { AirlockError } from '../json/error.js';

export const QUARANTINE_REASONS = {
  invalid_argument: ['ERROR', 'The call itself is wrong', 'Fix the argument that `detail` names.'],
  too_large: ['FAIL', 'The body is over the size limit', 'Send a file by URL, or raise `maximum_message_bytes`.'],
  too_deep: ['FAIL', 'The body is nested too deeply', 'Ask the peer to flatten its data.'],
  invalid_json: ['FAIL', 'The body is not strict JSON', 'Give the peer the offset in `detail`.'],
  duplicate_key: ['FAIL', 'An object has the same key twice', 'Give the peer the offset in `detail`.'],
  invalid_message: ['FAIL', 'The body is not a valid A2A body', 'Give the peer the path in `detail`.'],
  unsupported_message: ['INSUFFICIENT_DATA', 'The body uses something that is not supported', 'See `detail`.'],
  no_content: ['INSUFFICIENT_DATA', 'The body carries no peer content', 'Handle it without the model.'],
  route_not_allowed: ['FAIL', 'This source may not send to this target', 'Add the pair to `allowed_peer_pairs`.'],
  media_type_not_allowed: [
    'FAIL',
    'A part has a media type that is not admitted',
    'Add it to `allowed_part_media_types`.',
  ],
  message_conflict: [
    'FAIL',
    'The id was used before, for other content or another work scope',
    'The peer must use a new id.',
  ],

  transport_receipt_missing: [
    'INSUFFICIENT_DATA',
    'The policy demands a receipt from an outside transport',
    'Pass `transportReceipt`.',
  ],
  transport_not_passed: ['FAIL', 'The transport did not pass the message', "See the transport's own records."],
  invalid_signature: ['FAIL', 'No trusted key of that stage signed the evidence', "Check the stage's public keys."],
  invalid_evidence: [
    'INSUFFICIENT_DATA',
    'A signed document is not of a supported form',
    'Fix the field that `detail` names.',
  ],
  evidence_mismatch: [
    'FAIL',
    'The evidence is about another message, scope, projector or policy',
    'Fix the field that `detail` names.',
  ],
  stale_evidence: [
    'INSUFFICIENT_DATA',
    'A receipt has expired, is from the future, or lives too long',
    'Issue it again, and check the clocks.',
  ],
  partial_validation: [
    'INSUFFICIENT_DATA',
    'The validator did not reach a verdict on the whole message',
    'Validate it again.',
  ],

  suspicious_content: [
    'FAIL',
    'Validation found content that the policy refuses',
    'Read it with `airlock show`; if it is harmless, change the policy and `airlock readmit`.',
  ],
  empty_projection: ['FAIL', 'The message holds nothing to project', 'None: it was blank.'],
  projection_too_large: [
    'FAIL',
    "The projection is over the policy's bounds, or over 63 MiB",
    'Raise the bounds in the promotion policy, or have the peer send less at once.',
  ],

  invalid_stream: ['FAIL', 'The stream is not valid server-sent events', "Check the peer's encoding."],
  stream_cut: ['INSUFFICIENT_DATA', 'The stream ended before its final event', 'Ask the peer for the task again.'],
  stream_limit: ['FAIL', 'The stream passed a limit on events, bytes or time', 'Raise the limit that `detail` names.'],
  incomplete_artifact: [
    'INSUFFICIENT_DATA',
    'The record is one chunk of an artifact',
    'Use the id given for the whole artifact.',
  ],

  not_found: ['INSUFFICIENT_DATA', 'This tenant has no such record', 'Check the id and the tenant.'],
  wrong_scope: ['FAIL', 'The record is for another target or work scope', 'Load it where it was admitted.'],
  not_promoted: ['INSUFFICIENT_DATA', 'The record has no promoted fragment', 'Wait for `admit` or `airlock work`.'],
  already_promoted: ['FAIL', 'The record has already been promoted', 'None: load it.'],
  rejected: ['FAIL', 'The record was rejected', 'See why with `airlock show`.'],
  expired: [
    'INSUFFICIENT_DATA',
    'The record has expired',
    'The peer must send it under a new id, or raise `quarantine_ttl_seconds`.',
  ],
  revoked: ['FAIL', 'The fragment was revoked', 'None.'],
  already_loaded: [
    'FAIL',
    'The fragment has been loaded before',
    'After a lost reply, repeat the call with the same `useId`.',
  ],
  stored_evidence_invalid: [
    'ERROR',
    'Stored evidence does not verify',
    'Check the public keys, then run `airlock evidence verify`.',
  ],

  overloaded: ['ERROR', 'The queue is full', 'Try again shortly.'],
  deadline_exceeded: ['ERROR', 'The call took longer than `timeout_ms`', 'Try again: `admit` is idempotent.'],
  aborted: ['ERROR', "The caller's signal was aborted", 'None.'],
  closed: ['ERROR', 'The airlock has been closed', 'Open another.'],
  not_configured: ['ERROR', 'This process lacks a key, policy or login for that stage', 'Add what `detail` names.'],
  signer_failed: ['ERROR', 'A signer failed or gave no answer', 'Check the KMS, then try again.'],
  classifier_failed: [
    'ERROR',
    'The classifier failed or gave no answer',
    'Try again; the message stays in quarantine.',
  ],
  database_unavailable: ['ERROR', 'The database could not be reached', 'Try again: it reconnects by itself.'],
  database_busy: ['ERROR', 'The statement kept losing races', 'Try again.'],
  database_denied: ['ERROR', 'The login may not do that, or may not reach that tenant', 'Run `airlock doctor`.'],
  database_error: ['ERROR', 'The database refused a statement', "Look up the SQLSTATE in the server's log."],
  read_back_mismatch: [
    'ERROR',
    'What the database stored differs from what was sent',
    'Look for triggers or damage; nothing was committed.',
  ],
  internal_error: ['ERROR', 'Something failed unexpectedly', 'Report it.'],
} as const satisfies ReasonTable;

export type QuarantineReason = keyof typeof QUARANTINE_REASONS;
export interface Denial extends DenialOf<QuarantineReason> {
  /** What screening found, if that is why. */
  readonly codes?: readonly string[];
}
export type Result<Value> = Value | Denial;

export const deny: Deny<QuarantineReason> = denials(QUARANTINE_REASONS);

export function isDenial<Value extends object>(result: Result<Value> | undefined): result is Denial {
  return result !== undefined && 'detail' in result;
}

export function isReason(code: string | null): code is QuarantineReason {
  return code !== null && Object.hasOwn(QUARANTINE_REASONS, code);
}

/** Only our own errors are quoted, because any other's message might hold peer text. */
export function denialOf(error: unknown): Denial {
  if (!(error instanceof AirlockError)) {
    return deny('internal_error', `An unexpected ${error instanceof Error ? error.name : 'value'} was thrown`);
  }
  if (isReason(error.code)) return deny(error.code, error.message);
  if (error.code === 'classifier_timeout') return deny('classifier_failed', error.message);
  if (error.code === 'invalid_document' || error.code === 'invalid_time')
    return deny('invalid_evidence', error.message);
  return deny(error.offset === undefined ? 'internal_error' : 'invalid_json', error.message);
}

/** A step's answer for one item, which a throw turns into that item's denial alone. */
export function attempt<Value, Input = undefined>(step: (input: Input) => Result<Value>, input?: Input): Result<Value> {
  try {
    return step(input as Input);
  } catch (error) {
    return denialOf(error);
  }
}
