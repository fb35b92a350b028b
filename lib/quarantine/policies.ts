import { type Static, Type } from '@sinclair/typebox';
import { CREDENTIAL_KINDS, REDACTION_KINDS } from '../boundary/sanitizer.js';
import { Digest, defineDocument } from '../evidence/document.js';
import type { SignedPolicy } from '../evidence/policy.js';
import { AirlockError } from '../json/error.js';
import { type ScreenOptions, screen } from '../json/screen.js';
import { EXTRA_CHECKS } from './documents.js';

const CLOSED = { additionalProperties: false };
const Text = Type.String({ minLength: 1 });
const Seconds = Type.Integer({ minimum: 1, maximum: 10 * 366 * 24 * 3600 });
const Bound = Type.Integer({ minimum: 1 });

const Ingress = Type.Object(
  {
    schema_version: Type.Literal('aidefend.peer-context-ingress-policy.v1'),
    policy_version: Text,
    maximum_message_bytes: Type.Integer({ minimum: 1, maximum: 64 * 1024 * 1024 }),
    quarantine_ttl_seconds: Seconds,
    maximum_h004_receipt_lifetime_seconds: Seconds,
    required_h004_policy_sha256: Digest,
    allowed_part_media_types: Type.Array(Text, { minItems: 1 }),
    allowed_peer_pairs: Type.Array(Type.Object({ source_agent_id: Text, target_agent_id: Text }, CLOSED), {
      minItems: 1,
    }),
    /** Without it, every message needs a receipt from an outside transport. */
    allow_self_issued_transport_receipts: Type.Optional(Type.Boolean()),
  },
  CLOSED,
);

const Reaction = Type.Union([Type.Literal('refuse'), Type.Literal('annotate')]);
const Reactions = Type.Object({ on_strong: Reaction, on_weak: Reaction }, CLOSED);

const Validation = Type.Object(
  {
    schema_version: Type.Literal('a2a-airlock.validation-policy.v1'),
    policy_version: Text,
    receipt_lifetime_seconds: Seconds,
    ...Reactions.properties,
    /** By source agent. */
    per_peer: Type.Optional(Type.Record(Type.String(), Type.Partial(Reactions))),
    /** Checks without which no process may validate, for a deployment whose ingress runs apart. */
    needs: Type.Optional(Type.Array(Type.Union(EXTRA_CHECKS.map((name) => Type.Literal(name))))),
    redact: Type.Array(Type.Union(REDACTION_KINDS.map((kind) => Type.Literal(kind)))),
    /** Screening rules of the operator's own. The screen checks their form when the policy is opened. */
    rules: Type.Optional(Type.Unknown()),
  },
  CLOSED,
);

const Promotion = Type.Object(
  {
    schema_version: Type.Literal('aidefend.peer-context-promotion-policy.v1'),
    policy_version: Text,
    maximum_projection_items_per_field: Bound,
    maximum_projection_item_bytes: Bound,
    maximum_validation_lifetime_seconds: Seconds,
    required_h002_policy_sha256: Digest,
    required_projector_id: Text,
  },
  CLOSED,
);

export type IngressPolicy = Static<typeof Ingress>;
export type ValidationPolicy = Static<typeof Validation>;
export type PromotionPolicy = Static<typeof Promotion>;

export interface Policies {
  readonly ingress: IngressPolicy;
  readonly validation: ValidationPolicy;
  readonly promotion: PromotionPolicy;
}
export type PolicyName = keyof Policies;
export type SignedPolicies = { readonly [Name in PolicyName]?: SignedPolicy<Policies[Name]> };
export const POLICY_NAMES: readonly PolicyName[] = ['ingress', 'validation', 'promotion'];

export const POLICY_DOCUMENTS = {
  ingress: defineDocument(Ingress, 'operator'),
  validation: defineDocument(Validation, 'operator'),
  promotion: defineDocument(Promotion, 'operator'),
} as const;

export const PROJECTOR_ID = 'a2a-airlock.projector.v1';

/** A self-issued transport receipt rests on the caller's authentication and on no policy document, and says so. */
export const NO_TRANSPORT_POLICY: string = '0'.repeat(64);

export interface Peer {
  readonly source: string;
  readonly target: string;
}

export function defaultIngressPolicy(peers: readonly Peer[]): IngressPolicy {
  return {
    schema_version: Ingress.properties.schema_version.const,
    policy_version: '1',
    maximum_message_bytes: 4 * 1024 * 1024,
    quarantine_ttl_seconds: 3600,
    maximum_h004_receipt_lifetime_seconds: 300,
    required_h004_policy_sha256: NO_TRANSPORT_POLICY,
    allow_self_issued_transport_receipts: true,
    allowed_part_media_types: [
      'text/plain',
      'text/markdown',
      'text/csv',
      'application/json',
      'application/pdf',
      'image/png',
      'image/jpeg',
    ],
    allowed_peer_pairs: peers.map(({ source, target }) => ({ source_agent_id: source, target_agent_id: target })),
  };
}

export function defaultValidationPolicy(): ValidationPolicy {
  return {
    schema_version: Validation.properties.schema_version.const,
    policy_version: '1',
    receipt_lifetime_seconds: 300,
    on_strong: 'refuse',
    on_weak: 'annotate',
    per_peer: {},
    redact: [...CREDENTIAL_KINDS],
  };
}

export function defaultPromotionPolicy(validationPolicySha256: string): PromotionPolicy {
  return {
    schema_version: Promotion.properties.schema_version.const,
    policy_version: '1',
    // The shortest part takes 11 bytes, so 4 MiB holds fewer than this.
    maximum_projection_items_per_field: 1_000_000,
    maximum_projection_item_bytes: 256 * 1024,
    maximum_validation_lifetime_seconds: 300,
    required_h002_policy_sha256: validationPolicySha256,
    required_projector_id: PROJECTOR_ID,
  };
}

/** Refuses policies under which nothing could ever be promoted, or whose rules cannot be compiled. */
export function checkPolicies({ validation, promotion }: SignedPolicies, projectsHere: boolean): void {
  const refuse = (message: string): never => {
    throw new AirlockError('policies_disagree', `The promotion policy's ${message}`);
  };
  if (validation?.value.rules !== undefined) screen('', { rules: validation.value.rules as ScreenOptions['rules'] });
  if (promotion === undefined) return;
  if (projectsHere && promotion.value.required_projector_id !== PROJECTOR_ID) {
    refuse(
      `required_projector_id is not ${PROJECTOR_ID}, although this process has the projection key. To trust another projector, remove keys.projection.private`,
    );
  }
  if (validation === undefined) return;
  if (promotion.value.required_h002_policy_sha256 !== validation.sha256) {
    refuse(`required_h002_policy_sha256 is not the validation policy's digest, ${validation.sha256}`);
  }
  if (promotion.value.maximum_validation_lifetime_seconds < validation.value.receipt_lifetime_seconds) {
    refuse("maximum_validation_lifetime_seconds is under the validation policy's receipt_lifetime_seconds");
  }
}
