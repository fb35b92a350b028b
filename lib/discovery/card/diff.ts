import { sha256 } from '../../json/index.js';
import { httpsUrl } from '../url.js';
import { type Claims, describeAuthentication, readClaims } from './claims.js';
import { readJws } from './jws.js';
import { offeredTerms } from './offered-terms.js';
import type { PolicyRoute } from './policy.js';
import type { RouteTerms } from './policy-document.js';
import { CAPABILITY_FLAGS } from './route-checks.js';
import { ServedCard } from './served-card.js';
import type { CardCapabilities } from './types.js';

/** The values are peer text. */
export interface CardChange {
  readonly field: keyof RouteTerms;
  /** In the route, and not in the card. */
  readonly removed: readonly string[];
  /** In the card, and not in the route. */
  readonly added: readonly string[];
}

type Comparison = readonly [field: keyof RouteTerms, pinned: readonly string[], served: readonly string[]];

const LISTS = [
  'allowed_protocol_bindings',
  'allowed_protocol_versions',
  'allowed_agent_versions',
  'allowed_skill_ids',
  'allowed_extension_uris',
] as const;

/** Lists every difference between a card as served and its route, where verification stops at the first. */
export function diffAgentCard(bytes: Uint8Array, { terms, maxCardBytes }: PolicyRoute): CardChange[] {
  const card = new ServedCard(bytes);
  const comparisons = compareClaims(readClaims(card, 'served'), terms);
  if (terms.allowed_kids.length > 0) {
    comparisons.push(['allowed_kids', terms.allowed_kids, card.signatures.flatMap((jws) => readJws(jws)?.kid ?? [])]);
  }
  const pinnedDigest = terms.card_sha256?.toLowerCase();
  if (pinnedDigest !== undefined && pinnedDigest !== sha256(bytes)) {
    comparisons.push(['card_sha256', [pinnedDigest], [sha256(card.payload('served'))]]);
  }
  if (bytes.length > maxCardBytes) comparisons.push(['max_card_bytes', [`${maxCardBytes}`], [`${bytes.length}`]]);
  return comparisons
    .map(([field, pinned, served]) => ({ field, removed: without(pinned, served), added: without(served, pinned) }))
    .filter(({ removed, added }) => removed.length + added.length > 0);
}

function compareClaims(claims: Claims, terms: RouteTerms): Comparison[] {
  const offered = offeredTerms(claims);
  const origins = claims.interfaces.map(({ url }) => httpsUrl(url)?.origin ?? url);
  const enabled = (flags: CardCapabilities): string[] => CAPABILITY_FLAGS.filter((flag) => flags[flag]);
  const { required_authentication: authentication = claims.authentication } = terms;
  return [
    ['allowed_endpoint_origins', terms.allowed_endpoint_origins, origins],
    ...LISTS.map((field): Comparison => [field, terms[field], offered[field]]),
    ['allowed_capabilities', enabled(terms.allowed_capabilities), enabled(claims.capabilities)],
    ['required_authentication', describeAuthentication(authentication), describeAuthentication(claims.authentication)],
  ];
}

function without(values: readonly string[], others: readonly string[]): string[] {
  const rest = new Set(values);
  for (const other of others) rest.delete(other);
  return [...rest];
}
