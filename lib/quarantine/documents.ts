// The signed documents, with the fields of AID-I-004.009. Those that an outside issuer may write allow further fields.
import { type Static, type TUnsafe, Type } from '@sinclair/typebox';
import { needsNoEscape } from '../evidence/canonical-writer.js';
import {
  Digest as AnyDigest,
  Timestamp as AnyTimestamp,
  Uuid as AnyUuid,
  defineDocument,
} from '../evidence/document.js';

/** A little under what the parser reads by default, because a fragment is a little larger than its projection. */
export const MAX_PROJECTION_BYTES: number = 63 * 1024 * 1024;

export const CONTROL_ID = 'AID-I-004.009';
export const VALIDATION_CONTROL_ID = 'AID-H-002.002';

export const VERSIONS = {
  transport: 'aidefend.a2a-transport-admission.v1',
  quarantine: 'aidefend.peer-context-quarantine-receipt.v1',
  projection: 'aidefend.peer-context-projection.v1',
  validation: 'aidefend.peer-message-validation.v1',
  fragment: 'aidefend.peer-context-fragment.v1',
  promotion: 'aidefend.peer-context-promotion-receipt.v1',
  transition: 'a2a-airlock.transition-receipt.v1',
} as const;

export const DIALECTS = ['bare', '1.0-jsonrpc', '1.0-rest', '0.3-jsonrpc', '0.3-rest'] as const;
export const DIRECTIONS = ['request', 'response', 'push'] as const;
export const EXTRA_CHECKS = ['classifier', 'instructions'] as const;

const CLOSED = { additionalProperties: false };
const Digest = needsNoEscape(AnyDigest);
const Timestamp = needsNoEscape(AnyTimestamp);
const Uuid = needsNoEscape(AnyUuid);
const Name = Type.String({ minLength: 1, maxLength: 512 });
const NameOrNull = Type.Union([Name, Type.Null()]);
const Word = Type.String({ pattern: '^[a-z][a-z0-9_]*$', maxLength: 64, description: 'a lower-case word' });
const Words = Type.Array(Word, { maxItems: 256 });
const Count = Type.Integer({ minimum: 0 });
const oneOf = <const Choices extends string[]>(...choices: Choices): TUnsafe<Choices[number]> =>
  Type.Unsafe<Choices[number]>(Type.Union(choices.map((choice) => Type.Literal(choice))));
const Outcome = oneOf('PASS', 'FAIL', 'INSUFFICIENT_DATA', 'ERROR');

const scope = { tenant_id: Name, source_agent_id: Name, target_agent_id: Name, work_scope_id: Name };
const ids = { message_id: NameOrNull, task_id: NameOrNull, context_id: NameOrNull };
const optionalIds = Type.Partial(Type.Object(ids)).properties;
const bindings = { quarantine_id: Uuid, ...scope, ...ids, raw_sha256: Digest };

const Transport = Type.Object({
  schema_version: Type.Literal(VERSIONS.transport),
  outcome: Outcome,
  ...scope,
  ...optionalIds,
  message_sha256: Digest,
  policy_sha256: Digest,
  issued_at: Timestamp,
  expires_at: Timestamp,
  self_issued: Type.Optional(Type.Boolean()),
});

const Quarantine = Type.Object(
  {
    schema_version: Type.Literal(VERSIONS.quarantine),
    control_id: Type.Literal(CONTROL_ID),
    outcome: Type.Literal('QUARANTINED'),
    ...bindings,
    h004_receipt_sha256: Digest,
    ingress_policy_sha256: Digest,
    created_at: Timestamp,
    expires_at: Timestamp,
    nonce: Uuid,
    dialect: oneOf(...DIALECTS),
    direction: oneOf(...DIRECTIONS),
    /** For an artifact's chunk: whether it came in a stream, which is promoted whole, or alone. */
    chunk: Type.Optional(oneOf('streamed', 'alone')),
    readmits: Type.Optional(Uuid),
    /** The checks that the admitting process was given in code. No other process may validate it without them. */
    needs: Type.Optional(Type.Array(oneOf(...EXTRA_CHECKS))),
  },
  CLOSED,
);

const Items = Type.Array(Type.String());
const ProjectedItems = Type.Object({ facts: Items, requests: Items, artifact_refs: Items }, CLOSED);

/** One entry for each part, in the order received. It takes the next `pieces` items of its field. */
const Origins = Type.Array(
  Type.Object(
    {
      field: oneOf('facts', 'requests', 'artifact_refs'),
      format: oneOf('text', 'json'),
      origin: Type.String({ pattern: '^[\\w.\\[\\]]+$', maxLength: 256, description: 'a path such as parts[0]' }),
      pieces: Type.Integer({ minimum: 1 }),
    },
    CLOSED,
  ),
);

const Projection = Type.Object({
  schema_version: Type.Literal(VERSIONS.projection),
  projector_id: Name,
  quarantine_id: Uuid,
  raw_sha256: Digest,
  work_scope_id: Name,
  task_id: optionalIds.task_id,
  source_agent_id: Name,
  projection: ProjectedItems,
  origins: Type.Optional(Origins),
  redactions: Type.Optional(Words),
  /** The earlier chunks of a streamed artifact. */
  assembled_from: Type.Optional(Type.Array(Type.Object({ quarantine_id: Uuid, raw_sha256: Digest }, CLOSED))),
});

const Validation = Type.Object({
  schema_version: Type.Literal(VERSIONS.validation),
  control_id: Type.Literal(VALIDATION_CONTROL_ID),
  outcome: Outcome,
  complete_population: Type.Boolean(),
  ...bindings,
  ...optionalIds,
  projection_sha256: Digest,
  policy_sha256: Digest,
  issued_at: Timestamp,
  expires_at: Timestamp,
  codes: Type.Optional(Words),
  /** Where the first findings are, by paths that hold no peer text. */
  fields: Type.Optional(Type.Array(Type.String())),
});

/** What a fragment may never be. The schema holds these values, so no fragment can be read with others. */
export const NO_AUTHORITY = {
  role: 'peer_data',
  trust: 'peer_untrusted',
  authority: 'none',
  may_set_system_instructions: false,
  may_set_developer_instructions: false,
  may_change_policy: false,
  may_delegate_tools: false,
  may_supply_credentials: false,
} as const;

const Fragment = Type.Object(
  {
    schema_version: Type.Literal(VERSIONS.fragment),
    quarantine_id: Uuid,
    work_scope_id: Name,
    task_id: NameOrNull,
    source_agent_id: Name,
    ...Type.Const(NO_AUTHORITY).properties,
    projection: ProjectedItems,
    origins: Type.Optional(Origins),
  },
  CLOSED,
);

const evidenceDigests = {
  validation_receipt_sha256: Digest,
  validation_bundle_sha256: Digest,
  projection_sha256: Digest,
  projection_bundle_sha256: Digest,
};

const move = {
  control_id: Type.Literal(CONTROL_ID),
  ...bindings,
  quarantine_receipt_sha256: Digest,
  promotion_policy_sha256: Digest,
  codes: Words,
  issued_at: Timestamp,
  nonce: Uuid,
  previous_row_version: Count,
};

const Promotion = Type.Object(
  {
    schema_version: Type.Literal(VERSIONS.promotion),
    outcome: Type.Literal('PASS'),
    ...move,
    ...evidenceDigests,
    context_fragment_sha256: Digest,
    expires_at: Timestamp,
  },
  CLOSED,
);

/** Every move but a promotion. */
const Transition = Type.Object(
  {
    schema_version: Type.Literal(VERSIONS.transition),
    outcome: oneOf('REJECTED', 'EXPIRED', 'MERGED', 'REVOKED'),
    ...move,
    ...Type.Partial(Type.Object(evidenceDigests)).properties,
    reason: Word,
    merged_into: Type.Optional(Uuid),
  },
  CLOSED,
);

export type TransportReceipt = Static<typeof Transport>;
export type QuarantineReceipt = Static<typeof Quarantine>;
export type Projection = Static<typeof Projection>;
export type ProjectedItems = Static<typeof ProjectedItems>;
export type Origin = Static<typeof Origins>[number];
export type ValidationReceipt = Static<typeof Validation>;
export type Fragment = Static<typeof Fragment>;
export type PromotionReceipt = Static<typeof Promotion>;
export type TransitionReceipt = Static<typeof Transition>;

export const DOCUMENTS = {
  transport: defineDocument(Transport),
  quarantine: defineDocument(Quarantine),
  projection: defineDocument(Projection),
  validation: defineDocument(Validation),
  fragment: defineDocument(Fragment),
  promotion: defineDocument(Promotion),
  transition: defineDocument(Transition),
} as const;
