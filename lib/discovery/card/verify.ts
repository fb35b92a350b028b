import { LRUCache } from 'lru-cache';
import { AirlockError, sha256 } from '../../json/index.js';
import { approveContent, type Content } from './content.js';
import { deepFreeze } from './freeze.js';
import type { CardPolicy, PolicyRoute } from './policy.js';
import { type CardDenial, denyCard } from './reasons.js';
import { settleAuthentication } from './route-checks.js';
import { ServedCard } from './served-card.js';
import { verifySignatures } from './signatures.js';
import type { CardInterface, CardRoute, VerifiedCard } from './types.js';

export interface VerifyCardOptions {
  readonly policy: Omit<CardPolicy, 'payload' | 'bundle'>;
  /** Where the card was fetched from, by the caller's own configuration. Nothing in the card chooses the route. */
  readonly cardUrl: string;
  /** The protocol bindings that the caller speaks. The card's order decides between them. */
  readonly bindings: readonly string[];
  /** Epoch milliseconds. */
  readonly now?: number;
}

type Vouched = Pick<VerifiedCard, 'rule' | 'kid'>;

/** An approved card, short of the choice of interface, which depends on the caller. */
interface Approval extends Vouched, Pick<VerifiedCard, 'uncovered' | 'authentication'> {
  readonly content: Content;
  readonly route: (selected: CardInterface) => CardRoute;
  readonly resultsByInterface: VerifiedCard[];
}

interface RouteCache {
  readonly byBytes: LRUCache<string, Approval>;
  /** For agents that sign anew at each fetch. A hit here never spares the signature its check. */
  readonly byPayload: LRUCache<string, Content>;
}

/** An agent serves one card, or a few during a rollout. Caching by route keeps one agent from evicting the others. */
const CARDS_PER_ROUTE = 4;
const caches = new WeakMap<PolicyRoute, RouteCache>();

/** Decides from the bytes and the policy alone whether a card may be routed to. It fetches nothing and never throws. */
export function verifyAgentCard(bytes: Uint8Array, options: VerifyCardOptions): VerifiedCard | CardDenial {
  try {
    const { policy, cardUrl, bindings, now = Date.now() } = options;
    if (!(now < policy.notAfter)) return denyCard('card_policy_expired');
    const route = policy.route(cardUrl);
    if (route === undefined) return denyCard('card_route_unknown');
    if (!Array.isArray(bindings) || bindings.length === 0) return denyCard('card_no_client_binding');
    if (!(bytes instanceof Uint8Array)) return denyCard('card_check_failed', 'The card must be given as bytes.');
    if (bytes.length > route.maxCardBytes) return denyCard('card_too_large');
    const digest = sha256(bytes);
    const approval = cacheOf(route).byBytes.get(digest) ?? approve(new ServedCard(bytes), digest, route, policy);
    return 'reason' in approval ? approval : selectInterface(approval, bindings);
  } catch (error) {
    return denialFor(error);
  }
}

function approve(
  card: ServedCard,
  digest: string,
  route: PolicyRoute,
  policy: VerifyCardOptions['policy'],
): Approval | CardDenial {
  const vouched = authenticate(card, digest, route);
  if ('reason' in vouched) return vouched;
  const coverage = vouched.rule === 'digest' ? 'served' : vouched.rule;
  const payloadDigest = sha256(card.payload(coverage));
  const { byBytes, byPayload } = cacheOf(route);
  const payloadKey = coverage + payloadDigest;
  const content = byPayload.get(payloadKey) ?? approveContent(card, coverage, route);
  if ('reason' in content) return content;
  byPayload.set(payloadKey, content);
  const { claims } = content;
  const authentication = settleAuthentication(card, vouched.rule, claims, route.terms);
  if (typeof authentication === 'object' && 'reason' in authentication) return authentication;
  const signatureCount = card.signatures.length;
  const approval: Approval = {
    rule: vouched.rule,
    kid: vouched.kid,
    uncovered: Object.freeze(card.projection(coverage).omitted),
    authentication: deepFreeze(authentication),
    content,
    route: (selected) =>
      Object.freeze({
        card_url: route.cardUrl,
        card_sha256: digest,
        payload_sha256: payloadDigest,
        trust_policy_version: policy.version,
        trust_policy_sha256: policy.sha256,
        agent_version: claims.agentVersion,
        signature_count: signatureCount,
        supported_interfaces: content.interfaces,
        selected_interface: selected,
        skill_ids: Object.freeze(claims.skillIds),
        extension_uris: Object.freeze(claims.extensionUris),
        capabilities: Object.freeze(claims.capabilities),
      }),
    resultsByInterface: [],
  };
  byBytes.set(digest, approval);
  return approval;
}

/** A route that pins a digest and names keys too gets both checks. */
function authenticate(card: ServedCard, digest: string, { terms, keys, rules }: PolicyRoute): Vouched | CardDenial {
  if (terms.card_sha256 === undefined) return verifySignatures(card, keys, rules);
  const pinned = terms.card_sha256.toLowerCase();
  if (pinned !== digest && pinned !== sha256(card.payload('served'))) return denyCard('card_digest_differs');
  if (terms.allowed_kids.length === 0) return { rule: 'digest', kid: null };
  const signed = verifySignatures(card, keys, rules);
  return 'reason' in signed ? signed : { rule: 'digest', kid: signed.kid };
}

/** `text` is sealed when first read. A class shares one getter, where a literal would make a new shape for each card. */
class Verified implements VerifiedCard {
  static readonly #TEXT: PropertyDescriptor = {
    enumerable: true,
    get(this: Verified): string {
      return this.#content.sealedText();
    },
  };

  readonly outcome = 'PASS';
  readonly route: CardRoute;
  readonly card: VerifiedCard['card'];
  readonly rule: VerifiedCard['rule'];
  readonly kid: string | null;
  readonly uncovered: readonly string[];
  readonly authentication: VerifiedCard['authentication'];
  readonly codes: VerifiedCard['codes'];
  declare readonly text: string;
  readonly #content: Content;

  constructor({ route, rule, kid, uncovered, authentication, content }: Approval, selected: CardInterface) {
    this.route = route(selected);
    this.card = content.card;
    this.rule = rule;
    this.kid = kid;
    this.uncovered = uncovered;
    this.authentication = authentication;
    this.codes = content.codes;
    this.#content = content;
    Object.freeze(Object.defineProperty(this, 'text', Verified.#TEXT));
  }
}

function selectInterface(approval: Approval, bindings: readonly string[]): VerifiedCard | CardDenial {
  const { content } = approval;
  const index = content.interfaces.findIndex((entry) => bindings.includes(entry.protocol_binding));
  const selected = content.interfaces[index];
  if (selected === undefined) return denyCard('card_no_common_binding');
  approval.resultsByInterface[index] ??= new Verified(approval, selected);
  return approval.resultsByInterface[index];
}

function cacheOf(route: PolicyRoute): RouteCache {
  let cache = caches.get(route);
  if (cache === undefined) {
    cache = { byBytes: new LRUCache({ max: CARDS_PER_ROUTE }), byPayload: new LRUCache({ max: CARDS_PER_ROUTE }) };
    caches.set(route, cache);
  }
  return cache;
}

/** Only our own errors are known to hold no peer text. */
export function denialFor(error: unknown): CardDenial {
  if (!(error instanceof AirlockError)) return denyCard('card_check_failed');
  const { code, message } = error;
  return denyCard(code === 'card_malformed' || code === 'card_ambiguous' ? code : 'card_invalid_json', message);
}
