import { type DenialOf, type Deny, denials, type ReasonTable } from '../evidence/outcome.js';
import { AirlockError } from '../json/error.js';
import { denialOf } from '../quarantine/reasons.js';

// biome-ignore format: one reason a line
export const ADAPTER_REASONS = {
  unauthenticated: ['FAIL', 'The caller is not authenticated.', 'Give the peer credentials that `authenticate` accepts.'],
  authentication_failed: ['ERROR', 'The caller could not be authenticated just now.', 'Check `authenticate`: it threw, or gave no usable tenant and source.'],
  unknown_route: ['FAIL', 'The method or the path is not that of an A2A operation.', 'Mount the guard on the A2A routes only.'],
  version_not_supported: ['INSUFFICIENT_DATA', 'The A2A version is not 1.0 or 0.3, or is not that of the body.', 'Have the peer send the right A2A-Version header.'],
  content_type_not_supported: ['FAIL', 'The body is not uncompressed JSON in UTF-8.', 'Have the peer send application/json.'],
  body_incomplete: ['INSUFFICIENT_DATA', 'The body broke off, or did not arrive in time.', 'Try again.'],
  body_already_read: ['ERROR', 'The body was read before the guard saw it.', 'Mount the guard ahead of every body parser.'],
  call_invalid: ['FAIL', 'The call is malformed.', 'Have the peer correct it.'],
  id_suspicious: ['FAIL', 'An id reads as an instruction.', 'Treat it as a possible attack.'],
  push_url_not_allowed: ['FAIL', 'The push URL is not on the allowlist.', 'Add it to `pushUrls` if it is intended.'],
  task_not_found: ['FAIL', 'The message continues a task that this caller does not have.', 'Have the peer start a new task.'],
  gateway_busy: ['ERROR', 'Too many bytes are in flight.', 'Try again, or raise `maxBufferedBytes`.'],
  gateway_failed: ['ERROR', 'The gateway could not handle the call.', 'Check the runtime database login, and the callbacks given to the gateway.'],
  execution_running: ['INSUFFICIENT_DATA', 'This message is being run.', 'Send it again later.'],
  not_run: ['ERROR', 'The message was not run. Send it again.', 'Check the runtime database login, if it recurs.'],
  already_executed: ['FAIL', 'This message has been run, and its answer is not kept.', 'Call `remember(result)` in the handler.'],
  execution_interrupted: ['FAIL', 'The run of this message was interrupted, and may have had effects.', 'Check what was done, then send it under a new id.'],

  endpoint_not_approved: ['FAIL', 'The request is not for the endpoint of the route decision.', 'Make the client from the card that the guard resolves.'],
  authentication_unknown: ['INSUFFICIENT_DATA', 'The signature of the card does not show what authentication the agent needs.', 'Pin the authentication in the route of the card policy.'],
  certificate_changed: ['INSUFFICIENT_DATA', 'The agent presents a certificate that the route decision does not cover.', 'Try again once the decision has expired.'],
  operation_not_supported: ['INSUFFICIENT_DATA', 'The guard does not pass this operation.', 'Use the verified card in place of the extended one.'],
  agent_unreachable: ['INSUFFICIENT_DATA', 'The agent could not be reached, or fell silent.', 'Check the agent and its certificate.'],
  unexpected_answer: ['FAIL', 'The agent answered with a redirect, or with something that was not asked for.', 'Have the peer correct it.'],
} as const satisfies ReasonTable;

export type AdapterReason = keyof typeof ADAPTER_REASONS;

/** From an adapter, the pipeline or discovery. */
export type AnyDenial = DenialOf<string>;

export const deny: Deny<AdapterReason> = denials(ADAPTER_REASONS);

/** A denial where the interface that we fit into can only throw. `code` is its reason. */
export class DeniedError extends AirlockError {
  override readonly name: string = 'DeniedError';
  readonly denial: AnyDenial;

  constructor({ outcome, reason, detail, id }: AnyDenial) {
    super(reason, detail);
    this.denial = { outcome, reason, detail, ...(id !== undefined && { id }) };
  }
}

export function refuse(reason: AdapterReason, detail?: string): DeniedError {
  return new DeniedError(deny(reason, detail));
}

/** What the parser and the reader throw, under the pipeline's reason for it. */
export function malformed(error: unknown): DeniedError {
  return error instanceof DeniedError ? error : new DeniedError(denialOf(error));
}

/** Gives the outcome if it is a PASS, and otherwise throws it. */
export function passed<Outcome extends { readonly outcome: string }>(outcome: Outcome): Exclude<Outcome, AnyDenial> {
  if (outcome.outcome !== 'PASS') throw new DeniedError(outcome as unknown as AnyDenial);
  return outcome as Exclude<Outcome, AnyDenial>;
}
