import { sha256 } from '../../json/index.js';
import { approveContent, type Content } from './content.js';
import type { CardPolicy, PolicyRoute } from './policy.js';
import { type CardDenial, denialFor, denyCard } from './reasons.js';
import { Recent } from './recent.js';
import { settleAuthentication } from './route-checks.js';
import { ServedCard } from './served-card.js';
import { verifySignatures } from './signatures.js';
import type { PayloadRule, VerifiedCard } from './types.js';
import { type Approval, Verified } from './verified.js';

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

/** By route, so that one agent cannot evict the others. */
interface RouteCache {
  readonly approvals: Recent<Approval>;
  /** For agents that sign anew at each fetch. A hit here never spares the signature its check. */
  readonly contents: Recent<Content>;
}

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
    // Another thread could change shared memory between one reading and the next.
    const own = bytes.buffer instanceof SharedArrayBuffer ? Buffer.from(bytes) : bytes;
    const digest = sha256(own);
    const approval =
      cacheOf(route).approvals.find((known) => known.digest === digest) ??
      approve(new ServedCard(own), digest, route, policy);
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
  const { rule, kid } = vouched;
  const coverage = rule === 'digest' ? 'served' : rule;
  const content = approveContentOnce(card, coverage, route);
  if ('reason' in content) return content;
  const authentication = settleAuthentication(card, rule, content.claims, route.terms);
  if (typeof authentication === 'object' && 'reason' in authentication) return authentication;
  const approval: Approval = {
    route,
    digest,
    policy,
    signatureCount: card.signatures.length,
    rule,
    kid,
    uncovered: card.projection(coverage).omitted,
    authentication,
    content,
    resultsByInterface: [],
  };
  cacheOf(route).approvals.add(approval);
  return approval;
}

function approveContentOnce(card: ServedCard, rule: PayloadRule, route: PolicyRoute): Content | CardDenial {
  const { contents } = cacheOf(route);
  const payload = card.payload(rule);
  const known = contents.find((content) => content.rule === rule && content.payload.equals(payload));
  if (known !== undefined) return known;
  const content = approveContent(card, rule, route);
  if (!('reason' in content)) contents.add(content);
  return content;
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
    cache = { approvals: new Recent(), contents: new Recent() };
    caches.set(route, cache);
  }
  return cache;
}
