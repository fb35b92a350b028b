// How the documents must agree with each other. The stages ask now; a replay asks as of the time each was signed.
import { CLOCK_SKEW_MS, parseTime } from '../evidence/time.js';
import type { Projection, QuarantineReceipt, TransportReceipt, ValidationReceipt } from './documents.js';
import { type IngressPolicy, NO_TRANSPORT_POLICY, type PromotionPolicy } from './policies.js';
import { type Denial, deny } from './reasons.js';

const MESSAGE_FIELDS = [
  'tenant_id',
  'source_agent_id',
  'target_agent_id',
  'work_scope_id',
  'message_id',
  'task_id',
  'context_id',
] as const;
export const BINDING_FIELDS = [...MESSAGE_FIELDS, 'quarantine_id', 'raw_sha256'] as const;
const PROJECTION_FIELDS = ['quarantine_id', 'raw_sha256', 'work_scope_id', 'task_id', 'source_agent_id'] as const;

/** What every receipt after ingress repeats of its record. */
export type Bindings = Pick<QuarantineReceipt, (typeof BINDING_FIELDS)[number]>;
type Message = Pick<Bindings, (typeof MESSAGE_FIELDS)[number]>;
export type MessageBindings = Omit<Bindings, 'quarantine_id'>;

// These two assign field by field, because on Node.js 20 a spread costs more than writing the whole receipt.
export function withMessage<Fields extends object>(fields: Fields, message: Message): Fields & Message {
  const document = fields as Fields & Message;
  document.tenant_id = message.tenant_id;
  document.source_agent_id = message.source_agent_id;
  document.target_agent_id = message.target_agent_id;
  document.work_scope_id = message.work_scope_id;
  document.message_id = message.message_id;
  document.task_id = message.task_id;
  document.context_id = message.context_id;
  return document;
}

export function withBindings<Fields extends object>(fields: Fields, record: Bindings): Fields & Bindings {
  const document = withMessage(fields, record) as Fields & Bindings;
  document.quarantine_id = record.quarantine_id;
  document.raw_sha256 = record.raw_sha256;
  return document;
}

export function mismatch(document: string, field: string): Denial {
  return deny('evidence_mismatch', `The ${document} has another ${field}`);
}

/** A field that is left out counts as null. */
export function compareFields<Field extends string>(
  name: string,
  fields: readonly Field[],
  document: Partial<Record<Field, unknown>>,
  expected: Record<Field, unknown>,
): Denial | undefined {
  for (const field of fields) {
    if ((document[field] ?? null) !== expected[field]) return mismatch(name, field);
  }
  return undefined;
}

function checkFreshness(
  name: string,
  receipt: { issued_at: string; expires_at: string },
  maxLifetimeSeconds: number,
  now: number,
): Denial | undefined {
  const issued = parseTime(receipt.issued_at);
  const expires = parseTime(receipt.expires_at);
  if (issued > now + CLOCK_SKEW_MS) return deny('stale_evidence', `The ${name} was issued in the future`);
  if (expires <= now) return deny('stale_evidence', `The ${name} has expired`);
  if (expires - issued <= maxLifetimeSeconds * 1000) return undefined;
  return deny('stale_evidence', `The ${name} lives longer than the policy's ${maxLifetimeSeconds} seconds`);
}

export function checkTransport(
  receipt: TransportReceipt,
  message: MessageBindings,
  policy: IngressPolicy,
  now: number,
): Denial | undefined {
  const name = 'transport receipt';
  if (receipt.self_issued && !policy.allow_self_issued_transport_receipts) return deny('transport_receipt_missing');
  if (receipt.message_sha256 !== message.raw_sha256) return mismatch(name, 'message_sha256');
  const requiredPolicy = receipt.self_issued ? NO_TRANSPORT_POLICY : policy.required_h004_policy_sha256;
  if (receipt.policy_sha256 !== requiredPolicy) return mismatch(name, 'policy_sha256');
  return (
    compareFields(name, MESSAGE_FIELDS, receipt, message) ??
    (receipt.outcome === 'PASS' ? undefined : deny('transport_not_passed')) ??
    checkFreshness(name, receipt, policy.maximum_h004_receipt_lifetime_seconds, now)
  );
}

export function checkProjection(projection: Projection, record: Bindings): Denial | undefined {
  return compareFields('projection', PROJECTION_FIELDS, projection, record);
}

/** Whether the receipt is a fresh verdict on this record and projection. That verdict may still be FAIL. */
export function checkValidation(
  receipt: ValidationReceipt,
  record: Bindings,
  projectionSha256: string,
  policy: PromotionPolicy,
  now: number,
): Denial | undefined {
  const name = 'validation receipt';
  if (receipt.policy_sha256 !== policy.required_h002_policy_sha256) return mismatch(name, 'policy_sha256');
  if (receipt.projection_sha256 !== projectionSha256) return mismatch(name, 'projection_sha256');
  const isVerdict = receipt.outcome === 'FAIL' || (receipt.outcome === 'PASS' && receipt.complete_population);
  return (
    compareFields(name, BINDING_FIELDS, receipt, record) ??
    (isVerdict ? undefined : deny('partial_validation')) ??
    checkFreshness(name, receipt, policy.maximum_validation_lifetime_seconds, now)
  );
}
