// The signed account of one decision: the question, every input by digest, and the verdict.
import { type Static, type TNull, type TSchema, type TUnion, Type } from '@sinclair/typebox';
import { Digest, defineDocument, Identifier, Timestamp, Uuid } from '../evidence/document.js';
import type { Findings, Question } from './decide/decide.js';
import { FETCH_ROLES, type FetchStep, type Inquiry } from './decide/inquiry.js';
import type { Blob } from './fetch/fetcher.js';
import { Exact, OneOf } from './schema.js';
import { POLICY_NAMES } from './trust.js';
import type { DiscoveryDenial } from './types.js';

const Nullable = <Schema extends TSchema>(schema: Schema): TUnion<[Schema, TNull]> => Type.Union([schema, Type.Null()]);

const MarkSchema = Exact({
  kind: OneOf(['name_record', 'crl', 'record']),
  series: Digest,
  version: Type.String({ pattern: '^-?[0-9]{1,64}$' }),
  sha256: Digest,
});

const RouteSchema = Exact({
  card_url: Type.String(),
  card_payload_sha256: Digest,
  rule: Type.String(),
  kid: Nullable(Type.String()),
  interface: Exact({
    url: Type.String(),
    protocol_binding: Type.String(),
    protocol_version: Type.String(),
    tenant: Nullable(Type.String()),
  }),
  authentication: Type.Unknown(),
});

const DecisionSchema = Exact({
  schema_version: Type.Literal('airlock.discovery-decision.v1'),
  decision_id: Uuid,
  tenant_id: Identifier,
  decided_at: Timestamp,
  verifier_sha256: Digest,
  question: Type.Union([
    Exact({ kind: Type.Literal('route'), target: Type.String(), bindings: Type.Array(Type.String()) }),
    Exact({ kind: Type.Literal('name'), target: Type.String() }),
    Exact({ kind: Type.Literal('client_certificate'), chain: Type.Array(Digest) }),
  ]),
  policies: Type.Array(Exact({ name: OneOf(POLICY_NAMES), sha256: Digest, bundle_sha256: Digest })),
  fetches: Type.Array(
    Exact({
      role: OneOf(FETCH_ROLES),
      url: Type.String(),
      fetched_at: Timestamp,
      address: Nullable(Type.String()),
      certificates: Type.Array(Digest),
      sha256: Nullable(Digest),
      failure: Nullable(Type.String()),
    }),
  ),
  marks: Type.Array(Exact({ mark: MarkSchema, previous: Nullable(MarkSchema) })),
  outcome: OneOf(['PASS', 'FAIL', 'INSUFFICIENT_DATA', 'ERROR']),
  reason: Nullable(Type.String()),
  expires_at: Nullable(Timestamp),
  agent_id: Nullable(Type.String()),
  route: Nullable(RouteSchema),
  certificate_path: Type.Array(Digest),
});

export const DecisionDocument = defineDocument(DecisionSchema);
export const TenantDocument = defineDocument(Identifier);
export type Decision = Static<typeof DecisionSchema>;
type DecisionHeader = Pick<Decision, 'decision_id' | 'tenant_id' | 'verifier_sha256'>;
type Verdict = Pick<Decision, 'outcome' | 'reason' | 'expires_at' | 'agent_id' | 'route' | 'certificate_path'>;

const iso = (time: number): string => new Date(time).toISOString();
const digests = (items: readonly { readonly sha256: string }[]): string[] => items.map(({ sha256 }) => sha256);

function verdictOf(result: Findings | DiscoveryDenial, expiresAt: number): Verdict {
  const empty = { outcome: result.outcome, reason: null, agent_id: null, route: null, certificate_path: [] };
  if (result.outcome !== 'PASS') return { ...empty, reason: result.reason, expires_at: null };
  const pass = { ...empty, expires_at: iso(expiresAt) };
  if (result.kind === 'name') return { ...pass, agent_id: result.record.agent_id };
  if (result.kind === 'client_certificate') return { ...pass, certificate_path: digests(result.path) };
  const { route, rule, kid, authentication } = result.card;
  const card = { card_url: route.card_url, card_payload_sha256: route.payload_sha256, rule, kid, authentication };
  return {
    ...pass,
    agent_id: result.agentId ?? null,
    route: { ...card, interface: result.selected },
    certificate_path: digests(result.path ?? []),
  };
}

function describeQuestion(question: Question): Decision['question'] {
  if (question.kind === 'client_certificate') return { ...question, chain: digests(question.chain) };
  return question.kind === 'route' ? { ...question, bindings: [...question.bindings] } : question;
}

function describeFetch({ role, url, fetched }: FetchStep): Decision['fetches'][number] {
  return {
    role,
    url,
    fetched_at: iso(fetched.fetchedAt),
    address: fetched.address,
    certificates: digests(fetched.certificates),
    sha256: fetched.body?.sha256 ?? null,
    failure: fetched.denial?.reason ?? null,
  };
}

export function describeDecision(
  header: DecisionHeader,
  question: Question,
  inquiry: Inquiry,
  result: Findings | DiscoveryDenial,
): Decision {
  return {
    schema_version: 'airlock.discovery-decision.v1',
    decision_id: header.decision_id,
    tenant_id: header.tenant_id,
    verifier_sha256: header.verifier_sha256,
    decided_at: iso(inquiry.now),
    question: describeQuestion(question),
    policies: inquiry.trust.evidence.map(({ name, policy, bundle }) => ({
      name,
      sha256: policy.sha256,
      bundle_sha256: bundle.sha256,
    })),
    fetches: inquiry.fetches.map(describeFetch),
    marks: inquiry.marks.map(({ mark, previous }) => ({ mark, previous: previous ?? null })),
    ...verdictOf(result, inquiry.expiresAt),
  };
}

/** The bytes behind every digest that the decision names as an input, each once. */
export function inputsOf(question: Question, { trust, fetches }: Inquiry): Blob[] {
  const all = [
    ...(question.kind === 'client_certificate' ? question.chain : []),
    ...trust.evidence.flatMap(({ policy, bundle }) => [policy, bundle]),
    ...fetches.flatMap(({ fetched }) => [...fetched.certificates, ...(fetched.body ? [fetched.body] : [])]),
  ];
  return [...new Map(all.map((blob) => [blob.sha256, blob])).values()];
}
