import { type Static, Type } from '@sinclair/typebox';
import { type Document, defineDocument, Timestamp } from '../../evidence/document.js';
import { Exact, OneOf } from '../schema.js';

export const CARD_POLICY_VERSION = 'aidefend.a2a-card-trust-policy.v1';

export const SUSPICION_ACTIONS = ['annotate', 'refuse_strong', 'refuse'] as const;

const CLOSED = { additionalProperties: false };
const Strings = Type.Array(Type.String());

const KeySchema = Exact({
  jwk: Type.Record(Type.String(), Type.Unknown()),
  jku: Type.Union([Type.String(), Type.Null()]),
  revoked: Type.Boolean(),
});

const RouteSchema = Exact({
  allowed_kids: Strings,
  allowed_endpoint_origins: Strings,
  allowed_protocol_bindings: Strings,
  allowed_protocol_versions: Strings,
  allowed_agent_versions: Strings,
  allowed_skill_ids: Strings,
  allowed_extension_uris: Strings,
  allowed_capabilities: Exact({
    streaming: Type.Boolean(),
    push_notifications: Type.Boolean(),
    extended_agent_card: Type.Boolean(),
  }),
  max_card_bytes: Type.Integer({ minimum: 1 }),
  allowed_payload_rules: Type.Optional(Type.Array(OneOf(['spec', 'pruned', 'served']), { minItems: 1 })),
  required_authentication: Type.Optional(Type.Array(Type.Record(Type.String(), Strings, CLOSED))),
  card_sha256: Type.Optional(Type.String({ pattern: '^[0-9a-fA-F]{64}$' })),
  on_suspicion: Type.Optional(OneOf(SUSPICION_ACTIONS)),
});

const PolicySchema = Exact({
  schema_version: Type.Literal(CARD_POLICY_VERSION),
  policy_version: Type.Union([Type.String(), Type.Number()]),
  not_after: Timestamp,
  allowed_algorithms: Type.Array(OneOf(['ES256', 'PS256', 'RS256', 'EdDSA']), { minItems: 1, uniqueItems: true }),
  keys_by_kid: Type.Record(Type.String(), KeySchema, CLOSED),
  routes: Type.Record(Type.String(), RouteSchema, { ...CLOSED, minProperties: 1 }),
});

export type KeyTerms = Static<typeof KeySchema>;
export type RouteTerms = Static<typeof RouteSchema>;
export type CardPolicyDocument = Static<typeof PolicySchema>;

export const CARD_POLICY: Document<CardPolicyDocument> = defineDocument(PolicySchema, 'operator');
