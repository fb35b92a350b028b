import { httpsUrl } from '../url.js';
import { type Claims, isSameAuthentication, readClaims, servedAuthentication } from './claims.js';
import type { RouteTerms } from './policy-document.js';
import { CARD_REASONS, type CardDenial, type CardReason, denyCard } from './reasons.js';
import type { ServedCard } from './served-card.js';
import type { Authentication, CardCapabilities, CardInterface, PayloadRule } from './types.js';

export const CAPABILITY_FLAGS: readonly (keyof CardCapabilities)[] = [
  'streaming',
  'push_notifications',
  'extended_agent_card',
];

/** Every interface must be approved, not only the one that a caller will use. Returns them with their URLs as parsed. */
export function approveInterfaces(claimed: readonly CardInterface[], terms: RouteTerms): CardInterface[] | CardDenial {
  const approved: CardInterface[] = [];
  const deny = (reason: CardReason): CardDenial =>
    denyCard(reason, `Interface ${approved.length}: ${CARD_REASONS[reason][1]}`);
  const identities = claimed.length > 1 ? new Set<string>() : undefined;
  for (const { url: text, protocol_binding, protocol_version, tenant } of claimed) {
    const url = httpsUrl(text);
    if (url === undefined) return deny('card_endpoint_invalid');
    if (!terms.allowed_endpoint_origins.includes(url.origin)) return deny('card_origin_not_approved');
    if (!terms.allowed_protocol_bindings.includes(protocol_binding)) return deny('card_binding_not_approved');
    if (!terms.allowed_protocol_versions.includes(protocol_version)) return deny('card_protocol_version_not_approved');
    const entry = Object.freeze({ url: url.href, protocol_binding, protocol_version, tenant });
    if (identities?.add(JSON.stringify(entry)).size === approved.length) return deny('card_interface_repeated');
    approved.push(entry);
  }
  return approved;
}

/** Tells a card without an endpoint from one whose endpoint the signature left out. */
export function denyMissingEndpoint(card: ServedCard): CardDenial {
  return denyCard(readClaims(card, 'served').interfaces.length > 0 ? 'card_endpoint_unsigned' : 'card_no_interface');
}

export function checkOffer(claims: Claims, terms: RouteTerms): CardDenial | undefined {
  if (!terms.allowed_agent_versions.includes(claims.agentVersion)) return denyCard('card_agent_version_not_approved');
  if (claims.skillIds.length === 0 || !isExactly(claims.skillIds, terms.allowed_skill_ids)) {
    return denyCard('card_skills_differ');
  }
  if (!isExactly(claims.extensionUris, terms.allowed_extension_uris)) return denyCard('card_extensions_differ');
  if (CAPABILITY_FLAGS.some((flag) => claims.capabilities[flag] !== terms.allowed_capabilities[flag])) {
    return denyCard('card_capabilities_differ');
  }
  return undefined;
}

/** Each approved name once, and no other. Both lists are sorted, and the policy's has no repeats. */
function isExactly(claimed: readonly string[], approved: readonly string[]): boolean {
  return claimed.length === approved.length && claimed.every((name, index) => name === approved[index]);
}

/**
 * Pruning erases a requirement that has no scopes, so a pruned payload never tells what an agent requires. The route's
 * pin does, and the card as served must agree with it, signed or not.
 */
export function settleAuthentication(
  card: ServedCard,
  rule: PayloadRule | 'digest',
  signed: Claims,
  { required_authentication: pinned }: RouteTerms,
): Authentication | CardDenial {
  const servedAsks = (expected: Claims['authentication']): boolean => {
    const whole = rule === 'digest' || card.projection(rule).omitted.length === 0;
    return isSameAuthentication(whole ? signed.authentication : servedAuthentication(card), expected);
  };
  if (pinned !== undefined) return servedAsks(pinned) ? pinned : denyCard('card_authentication_differs');
  // A payload that pruning would leave alone may be what pruning left of a fuller card, whichever rule matched it.
  const maybePruned = rule !== 'digest' && card.payload(rule).equals(card.payload('pruned'));
  return !maybePruned && servedAsks(signed.authentication) ? signed.authentication : 'unknown';
}
