// The signed policies, checked against one another and turned into what the checks take.
import type { KeyObject } from 'node:crypto';
import { readPublicKey } from '../evidence/keys.js';
import { openSignedPolicy, type PolicySource } from '../evidence/policy.js';
import { parseTime } from '../evidence/time.js';
import { within } from '../evidence/within.js';
import { AirlockError } from '../json/error.js';
import { type CardPolicy, loadCardPolicy } from './card/index.js';
import { addressPolicy } from './fetch/address.js';
import { type Blob, blobOf, type FetcherOptions } from './fetch/fetcher.js';
import type { ManifestOptions } from './manifest.js';
import { loadManifestPolicy, type ManifestPolicy } from './manifest-policy.js';
import { ANS_NAME, isRegistryKey } from './name-record.js';
import type { CrlLimits } from './pki/crl.js';
import { TrustAnchors } from './pki/revocation.js';
import { type AgentEntry, type DiscoveryProfile, PROFILE_DEFAULTS, ProfileDocument } from './profile-schema.js';
import { httpsOrigin, httpsUrl } from './url.js';

export interface DiscoveryPolicies {
  readonly profile: PolicySource;
  /** Needed when the profile lists agents. */
  readonly cardPolicy?: PolicySource | undefined;
  /** Needed when an agent has a `manifest`. */
  readonly manifestPolicy?: PolicySource | undefined;
}

export const POLICY_NAMES = ['profile', 'cardPolicy', 'manifestPolicy'] as const;
export type PolicyName = (typeof POLICY_NAMES)[number];

interface Registry {
  readonly origin: string;
  readonly keys: ReadonlyMap<string, KeyObject>;
  readonly maxTtlSeconds: number;
  readonly maxBytes: number;
}

export interface Revocation extends CrlLimits {
  readonly anchors: TrustAnchors;
  readonly points: readonly URL[];
  readonly refreshMs: number;
  readonly maxBytes: number;
  readonly leafOnly: boolean | undefined;
}

export interface AgentManifest extends Omit<ManifestOptions, 'record'> {
  readonly agentId: string;
  readonly keys: ReadonlyMap<string, KeyObject>;
  readonly url: URL;
  readonly recordUrl: URL;
  readonly bundleUrl: URL;
}

export interface Agent {
  readonly cardUrl: URL;
  readonly cardPolicy: CardPolicy;
  readonly maxCardBytes: number;
  readonly name: string | undefined;
  readonly agentId: string | undefined;
  readonly revocation: Revocation | undefined;
  readonly manifest: AgentManifest | undefined;
}

export interface Trust {
  readonly evidence: readonly { readonly name: PolicyName; readonly policy: Blob; readonly bundle: Blob }[];
  readonly notAfter: number;
  readonly decisionMs: number;
  readonly fetch: FetcherOptions;
  readonly secondFetch: boolean;
  readonly registry: Registry | undefined;
  readonly revocation: Revocation | undefined;
  /** By name and by card URL. */
  readonly agents: ReadonlyMap<string, Agent>;
}

interface AgentContext {
  readonly cardPolicy: CardPolicy | undefined;
  readonly manifestPolicy: ManifestPolicy | undefined;
  readonly registry: Registry | undefined;
  readonly revocation: Revocation | undefined;
  readonly recordKeys: ReadonlyMap<string, KeyObject> | undefined;
}

function invalid(problem: string): never {
  throw new AirlockError('invalid_profile', problem);
}

function readUrl(text: string, field: string): URL {
  return httpsUrl(text) ?? invalid(`${field} must be an HTTPS URL without credentials or a fragment`);
}

function readKeys(pems: Readonly<Record<string, string>>): Map<string, KeyObject> {
  return new Map(Object.entries(pems).map(([id, pem]) => [id, readPublicKey(pem)]));
}

function readFetch(section: DiscoveryProfile['fetch'] = {}): FetcherOptions {
  const anchors = section.trust_anchors && new TrustAnchors(section.trust_anchors);
  return {
    timeoutMs: section.timeout_ms ?? PROFILE_DEFAULTS.timeoutMs,
    isAllowed: addressPolicy(section.allowed_networks ?? [], section.allow_public),
    trustAnchors: anchors?.certificates.map(({ x509 }) => x509.toString()),
  };
}

function readRegistry(section: DiscoveryProfile['registry']): Registry | undefined {
  if (section === undefined) return undefined;
  const keys = readKeys(section.keys);
  if (![...keys.values()].every(isRegistryKey)) invalid('keys must be RSA, of 2048 bits or more');
  return {
    origin: httpsOrigin(section.url) ?? invalid('url must be an HTTPS origin, without a path'),
    keys,
    maxTtlSeconds: section.maximum_ttl_seconds ?? PROFILE_DEFAULTS.maxTtlSeconds,
    maxBytes: section.maximum_response_bytes ?? PROFILE_DEFAULTS.maxResponseBytes,
  };
}

/** CAs publish over plain HTTP, since checking the TLS certificate would need a CRL. The signature protects it. */
function readPoint(text: string, position: number): URL {
  readUrl(text.replace(/^http:/i, 'https:'), `distribution_points[${position}], if not HTTP,`);
  return new URL(text);
}

function readRevocation(section: DiscoveryProfile['revocation']): Revocation | undefined {
  if (section === undefined) return undefined;
  return {
    anchors: new TrustAnchors(section.trust_anchors),
    points: section.distribution_points.map(readPoint),
    refreshMs: (section.refresh_seconds ?? PROFILE_DEFAULTS.refreshSeconds) * 1000,
    maxBytes: section.maximum_crl_bytes ?? PROFILE_DEFAULTS.maxCrlBytes,
    maxAgeSeconds: section.maximum_crl_age_seconds,
    requireNextUpdate: section.require_next_update,
    leafOnly: section.leaf_only,
  };
}

function readManifest({ manifest, agent_id }: AgentEntry, context: AgentContext): AgentManifest | undefined {
  if (manifest === undefined) return undefined;
  return {
    agentId: agent_id ?? invalid('manifest needs an agent_id'),
    policy: context.manifestPolicy ?? invalid('manifest needs a manifestPolicy'),
    keys: context.recordKeys ?? invalid('manifest needs record_keys in the profile'),
    allowed: manifest.allowed,
    url: readUrl(manifest.url, 'manifest.url'),
    recordUrl: readUrl(manifest.record_url, 'manifest.record_url'),
    bundleUrl: readUrl(manifest.bundle_url, 'manifest.bundle_url'),
  };
}

function readAgent(entry: AgentEntry, context: AgentContext): Agent {
  const cardUrl = readUrl(entry.card_url, 'card_url');
  const cardPolicy = context.cardPolicy ?? invalid('an agent needs a cardPolicy');
  const route = cardPolicy.route(cardUrl.href) ?? invalid('the card policy has no route for this card_url');
  const name = entry.name?.toLowerCase();
  if (name !== undefined && !ANS_NAME.test(name)) invalid('name must be 2 to 127 letters, digits, dots and hyphens');
  if (name !== undefined && context.registry === undefined) invalid('name needs a registry in the profile');
  if (entry.revocation && context.revocation === undefined) invalid('revocation needs that section in the profile');
  return {
    cardUrl,
    cardPolicy,
    maxCardBytes: route.maxCardBytes,
    name,
    agentId: entry.agent_id,
    revocation: entry.revocation === false ? undefined : context.revocation,
    manifest: readManifest(entry, context),
  };
}

function readAgents(entries: readonly AgentEntry[], context: AgentContext): Map<string, Agent> {
  const agents = new Map<string, Agent>();
  for (const [position, entry] of entries.entries()) {
    within(`profile, agents[${position}]`, () => {
      const agent = readAgent(entry, context);
      for (const key of agent.name === undefined ? [agent.cardUrl.href] : [agent.cardUrl.href, agent.name]) {
        if (agents.has(key)) invalid('an earlier agent has the same name or card_url');
        agents.set(key, agent);
      }
    });
  }
  return agents;
}

/** Throws AirlockError, naming the policy and the field. Expiry is left to each decision, so that replay can load it. */
export function loadTrust(sources: DiscoveryPolicies): Trust {
  const signed = {
    profile: within('profile', () => openSignedPolicy(ProfileDocument, sources.profile)),
    cardPolicy: within('cardPolicy', () => sources.cardPolicy && loadCardPolicy(sources.cardPolicy)),
    manifestPolicy: within(
      'manifestPolicy',
      () => sources.manifestPolicy && loadManifestPolicy(sources.manifestPolicy),
    ),
  };
  const profile = signed.profile.value;
  const registry = within('profile, registry', () => readRegistry(profile.registry));
  const revocation = within('profile, revocation', () => readRevocation(profile.revocation));
  const recordKeys = within('profile, record_keys', () => profile.record_keys && readKeys(profile.record_keys));
  return {
    evidence: POLICY_NAMES.flatMap((name) => {
      const policy = signed[name];
      return policy ? { name, policy: blobOf(policy.payload), bundle: blobOf(policy.bundle) } : [];
    }),
    notAfter: within('profile, not_after', () => parseTime(profile.not_after)),
    decisionMs: (profile.decision_seconds ?? PROFILE_DEFAULTS.decisionSeconds) * 1000,
    fetch: within('profile, fetch', () => readFetch(profile.fetch)),
    secondFetch: profile.fetch?.second_fetch ?? false,
    registry,
    revocation,
    agents: readAgents(profile.agents ?? [], { ...signed, registry, revocation, recordKeys }),
  };
}
