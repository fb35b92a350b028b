import { project } from './projection.js';
import type { ServedCard } from './served-card.js';
import { LEGACY_CARD } from './shape.js';
import type { CardCapabilities, CardInterface, PayloadRule, SecurityRequirement } from './types.js';

/** What a card says that a route has a view on, in one form for A2A 1.0 and 0.3. */
export interface Claims {
  readonly interfaces: readonly CardInterface[];
  readonly agentVersion: string;
  readonly skillIds: readonly string[];
  readonly extensionUris: readonly string[];
  readonly capabilities: CardCapabilities;
  readonly authentication: readonly SecurityRequirement[];
  readonly fields: CurrentFields;
}

type Skill = { id?: string; name?: string; description?: string; tags?: string[]; examples?: string[] };
type Requirement = { schemes?: Record<string, { list?: string[] | null }> | null };
type Prose = { name: string; description: string; skills: Required<Skill>[] };

/** The parts of a projection that are read here. Projecting has checked their types. */
interface CurrentFields {
  name?: string;
  description?: string;
  version?: string;
  supportedInterfaces?: { url?: string; protocolBinding?: string; protocolVersion?: string; tenant?: string }[];
  capabilities?: {
    streaming?: boolean;
    pushNotifications?: boolean;
    extendedAgentCard?: boolean;
    extensions?: { uri?: string }[];
  };
  securityRequirements?: Requirement[] | null;
  skills?: Skill[];
}

interface LegacyFields {
  url?: string;
  protocolVersion?: string;
  preferredTransport?: string;
  additionalInterfaces?: { url: string; transport: string }[];
  security?: SecurityRequirement[];
  supportsAuthenticatedExtendedCard?: boolean;
}

/** Reads only what the rule's payload holds. `served` alone holds the fields of A2A 0.3. */
export function readClaims(served: ServedCard, rule: PayloadRule): Claims {
  const card: CurrentFields = served.projection(rule === 'served' ? 'spec' : rule).value;
  const legacy: LegacyFields = rule === 'served' ? project(served.body, LEGACY_CARD, 'spec').value : {};
  const { capabilities = {} } = card;
  return {
    interfaces: card.supportedInterfaces?.length ? currentInterfaces(card) : legacyInterfaces(legacy),
    agentVersion: card.version ?? '',
    skillIds: (card.skills ?? []).map((skill) => skill.id ?? '').sort(),
    extensionUris: (capabilities.extensions ?? []).map((extension) => extension.uri ?? '').sort(),
    capabilities: {
      streaming: capabilities.streaming ?? false,
      push_notifications: capabilities.pushNotifications ?? false,
      extended_agent_card: capabilities.extendedAgentCard ?? legacy.supportsAuthenticatedExtendedCard ?? false,
    },
    authentication: alternatives(card, legacy),
    fields: card,
  };
}

/** What a model may be told of the agent. */
export function proseOf({ fields }: Claims): Prose {
  const skills = (fields.skills ?? []).map(({ id = '', name = '', description = '', tags = [], examples = [] }) => ({
    id,
    name,
    description,
    tags,
    examples,
  }));
  return { name: fields.name ?? '', description: fields.description ?? '', skills };
}

/** What the card asks for as it was served, signed or not. */
export function servedAuthentication({ whole }: ServedCard): readonly SecurityRequirement[] {
  const { securityRequirements = whole.security_requirements, security = null } = whole;
  const legacy: LegacyFields = security === null ? {} : project({ security }, LEGACY_CARD, 'spec').value;
  // Its types were checked when the card was read.
  return alternatives({ securityRequirements } as CurrentFields, legacy);
}

function alternatives(card: CurrentFields, legacy: LegacyFields): SecurityRequirement[] {
  return card.securityRequirements?.length ? card.securityRequirements.map(readRequirement) : (legacy.security ?? []);
}

function currentInterfaces({ supportedInterfaces = [] }: CurrentFields): CardInterface[] {
  return supportedInterfaces.map((entry) => ({
    url: entry.url ?? '',
    protocol_binding: entry.protocolBinding ?? '',
    protocol_version: entry.protocolVersion ?? '',
    tenant: entry.tenant ?? null,
  }));
}

function legacyInterfaces(card: LegacyFields): CardInterface[] {
  if (card.url === undefined) return [];
  const main = { url: card.url, transport: card.preferredTransport ?? 'JSONRPC' };
  // A 0.3 card may list its main interface again among the additional ones.
  const others = (card.additionalInterfaces ?? []).filter(
    ({ url, transport }) => url !== main.url || transport !== main.transport,
  );
  return [main, ...others].map(({ url, transport }) => ({
    url,
    protocol_binding: transport,
    protocol_version: card.protocolVersion ?? '0.3',
    tenant: null,
  }));
}

function readRequirement({ schemes }: Requirement): SecurityRequirement {
  return Object.fromEntries(Object.entries(schemes ?? {}).map(([name, scopes]) => [name, scopes.list ?? []]));
}

/** Whether both ask for the same, in any order. They are usually written alike, which is quicker to see. */
export function isSameAuthentication(
  one: readonly SecurityRequirement[],
  other: readonly SecurityRequirement[],
): boolean {
  if (one.length !== other.length) return false;
  if (one.length === 0 || JSON.stringify(one) === JSON.stringify(other)) return true;
  return describeAuthentication(one).join() === describeAuthentication(other).join();
}

/** One line for each alternative, the same whatever order its schemes and scopes were written in. */
export function describeAuthentication(requirements: readonly SecurityRequirement[]): string[] {
  const describe = (requirement: SecurityRequirement): string => {
    const schemes = Object.entries(requirement).map(
      ([name, scopes]) => `${JSON.stringify(name)}:${JSON.stringify(scopes.toSorted())}`,
    );
    return `{${schemes.sort().join(',')}}`;
  };
  return requirements.map(describe).sort();
}
