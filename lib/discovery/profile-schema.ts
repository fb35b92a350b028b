import { type Static, Type } from '@sinclair/typebox';
import { defineDocument, Timestamp } from '../evidence/document.js';
import { Claims } from './manifest.js';
import { Exact, Positive, Text } from './schema.js';

const MIB = 1024 * 1024;
const DAY_SECONDS = 24 * 3600;

const Pems = Type.Array(Type.String(), { minItems: 1 });
const KeysById = Type.Record(Type.String(), Type.String(), { minProperties: 1 });

const AgentSchema = Exact({
  card_url: Text,
  name: Type.Optional(Text),
  agent_id: Type.Optional(Text),
  revocation: Type.Optional(Type.Boolean()),
  manifest: Type.Optional(Exact({ url: Text, record_url: Text, bundle_url: Text, allowed: Type.Partial(Claims) })),
});

const ProfileSchema = Exact({
  schema_version: Type.Literal('airlock.discovery-profile.v1'),
  policy_version: Type.Union([Text, Type.Integer()]),
  not_after: Timestamp,
  // The database erases decisions on the strength of this limit.
  decision_seconds: Type.Optional(Positive(DAY_SECONDS)),
  fetch: Type.Optional(
    Exact({
      timeout_ms: Type.Optional(Positive(60_000)),
      allow_public: Type.Optional(Type.Boolean()),
      allowed_networks: Type.Optional(Type.Array(Text)),
      trust_anchors: Type.Optional(Pems),
      second_fetch: Type.Optional(Type.Boolean()),
    }),
  ),
  registry: Type.Optional(
    Exact({
      url: Text,
      keys: KeysById,
      maximum_ttl_seconds: Type.Optional(Positive()),
      maximum_response_bytes: Type.Optional(Positive(MIB)),
    }),
  ),
  revocation: Type.Optional(
    Exact({
      trust_anchors: Pems,
      distribution_points: Type.Array(Text, { minItems: 1 }),
      refresh_seconds: Type.Optional(Positive(DAY_SECONDS)),
      maximum_crl_age_seconds: Type.Optional(Positive()),
      maximum_crl_bytes: Type.Optional(Positive(64 * MIB)),
      require_next_update: Type.Optional(Type.Boolean()),
      leaf_only: Type.Optional(Type.Boolean()),
    }),
  ),
  record_keys: Type.Optional(KeysById),
  agents: Type.Optional(Type.Array(AgentSchema)),
});

export const ProfileDocument = defineDocument(ProfileSchema, 'operator');
export type DiscoveryProfile = Static<typeof ProfileSchema>;
export type AgentEntry = Static<typeof AgentSchema>;

export const PROFILE_DEFAULTS = {
  decisionSeconds: 300,
  timeoutMs: 5000,
  maxTtlSeconds: 3600,
  maxResponseBytes: 64 * 1024,
  refreshSeconds: 300,
  maxCrlBytes: 16 * MIB,
} as const;
