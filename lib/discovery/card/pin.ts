import { KeyObject } from 'node:crypto';
import { AirlockError, sha256 } from '../../json/index.js';
import { httpsUrl } from '../url.js';
import { algorithmsFor } from './algorithms.js';
import { type Claims, readClaims } from './claims.js';
import { readJws } from './jws.js';
import { offeredTerms } from './offered-terms.js';
import { compilePolicy, readPublicJwk } from './policy.js';
import { CARD_POLICY, CARD_POLICY_VERSION, type CardPolicyDocument, type RouteTerms } from './policy-document.js';
import { type CardDenial, denialFor, denyCard } from './reasons.js';
import { PAYLOAD_RULES, ServedCard } from './served-card.js';
import { verifySignatures } from './signatures.js';
import type { PayloadRule, VerifiedCard } from './types.js';
import { verifyAgentCard } from './verify.js';

export interface PinCardOptions {
  readonly cardUrl: string;
  /** The agent's public keys or JWKs, from a source that the operator trusts. With none, the digest is pinned. */
  readonly keys?: readonly (KeyObject | Record<string, unknown>)[];
  /** A policy to add the route to. A route that is pinned again keeps its keys. */
  readonly into?: CardPolicyDocument;
  /** RFC 3339. By default that of `into`, or 90 days from now. */
  readonly notAfter?: string;
  readonly onSuspicion?: RouteTerms['on_suspicion'];
}

export interface PinnedCard extends Pick<VerifiedCard, 'outcome' | 'rule' | 'uncovered' | 'codes'> {
  /** For an operator to review and sign. */
  readonly policy: CardPolicyDocument;
}

const DEFAULT_LIFETIME_MS = 90 * 24 * 60 * 60 * 1000;
const MIN_MAX_CARD_BYTES = 64 * 1024;

/** Drafts the narrowest route that a card passes. Denies a card that no route could approve. */
export function pinAgentCard(bytes: Uint8Array, options: PinCardOptions): PinnedCard | CardDenial {
  const cardUrl = httpsUrl(options.cardUrl)?.href;
  if (cardUrl === undefined) throw new AirlockError('invalid_argument', 'The card URL must be a plain HTTPS URL.');
  let card: ServedCard;
  let whole: Claims;
  try {
    card = new ServedCard(bytes);
    whole = readClaims(card, 'served');
  } catch (error) {
    return denialFor(error);
  }
  const policy = startPolicy(options);
  const address = Object.keys(policy.routes).find((known) => httpsUrl(known)?.href === cardUrl) ?? cardUrl;
  const earlier = policy.routes[address];
  const keys = trustedKeys(options, policy, earlier);
  const signed = keys.length === 0 ? { kids: [] } : pinSigningKeys(card, keys, policy);
  if ('reason' in signed) return signed;
  const onSuspicion = options.onSuspicion ?? earlier?.on_suspicion;
  policy.routes[address] = {
    ...draftRoute(card, whole, signed),
    max_card_bytes: Math.max(MIN_MAX_CARD_BYTES, 2 * bytes.length),
    ...(onSuspicion && { on_suspicion: onSuspicion }),
  };
  const draft = { ...compilePolicy(CARD_POLICY.check(policy)), sha256: '' };
  const bindings = ['JSONRPC', ...whole.interfaces.map((entry) => entry.protocol_binding)];
  const result = verifyAgentCard(bytes, { policy: draft, cardUrl, bindings });
  if (result.outcome !== 'PASS') return result;
  return { outcome: 'PASS', policy, rule: result.rule, uncovered: result.uncovered, codes: result.codes };
}

function startPolicy({ into, notAfter }: PinCardOptions): CardPolicyDocument {
  const policy: CardPolicyDocument = structuredClone(into) ?? {
    schema_version: CARD_POLICY_VERSION,
    policy_version: 0,
    not_after: new Date(Date.now() + DEFAULT_LIFETIME_MS).toISOString(),
    allowed_algorithms: ['ES256'],
    keys_by_kid: {},
    routes: {},
  };
  if (typeof policy.policy_version === 'number') policy.policy_version += 1;
  policy.not_after = notAfter ?? policy.not_after;
  return policy;
}

/** The earlier route's keys count too, so that leaving `keys` out cannot turn a signed route into a digest pin. */
function trustedKeys({ keys = [] }: PinCardOptions, policy: CardPolicyDocument, earlier?: RouteTerms): KeyObject[] {
  const earlierJwks = Object.entries(policy.keys_by_kid)
    .filter(([kid]) => earlier?.allowed_kids.includes(kid))
    .map(([, { jwk }]) => jwk);
  return [...keys, ...earlierJwks].map((key, index) => {
    if (key instanceof KeyObject && key.type === 'public') return key;
    return readPublicJwk(`#${index + 1}`, key instanceof KeyObject ? key.export({ format: 'jwk' }) : key);
  });
}

interface Signed {
  readonly kids: string[];
  readonly rule?: PayloadRule;
}

/** Adds to the policy each of the keys that signed the card, under the kid and jku that it signed with. */
function pinSigningKeys(card: ServedCard, keys: KeyObject[], policy: CardPolicyDocument): Signed | CardDenial {
  const kids: string[] = [];
  let rule: PayloadRule | undefined;
  let denial = denyCard(card.signatures.length === 0 ? 'card_unsigned' : 'card_signature_malformed');
  for (const jws of card.signatures.flatMap((entry) => readJws(entry) ?? [])) {
    for (const key of kids.includes(jws.kid) ? [] : keys) {
      const jku = typeof jws.jku === 'string' ? jws.jku : null;
      const algorithms = algorithmsFor(key).filter((algorithm) => algorithm === jws.alg);
      const pinned = new Map([[jws.kid, { key, algorithms, jku, revoked: false }]]);
      const signed = verifySignatures(card, pinned, PAYLOAD_RULES);
      if ('reason' in signed) {
        denial = signed;
        continue;
      }
      addKey(policy, jws.kid, key, jku);
      policy.allowed_algorithms = [...new Set([...policy.allowed_algorithms, ...algorithms])];
      kids.push(jws.kid);
      if (!policy.keys_by_kid[jws.kid]?.revoked) rule ??= signed.rule;
      break;
    }
  }
  return kids.length === 0 ? denial : { kids, rule };
}

/** An entry that is there already stays as it is, revoked or not. */
function addKey(policy: CardPolicyDocument, kid: string, key: KeyObject, jku: string | null): void {
  const existing = Object.hasOwn(policy.keys_by_kid, kid) ? policy.keys_by_kid[kid] : undefined;
  if (existing === undefined) {
    const jwk = key.export({ format: 'jwk' });
    policy.keys_by_kid = { ...policy.keys_by_kid, [kid]: { jwk, jku, revoked: false } };
  } else if (!readPublicJwk(kid, existing.jwk).equals(key)) {
    throw new AirlockError('invalid_card_policy', "The policy has another key under this card's kid.");
  }
}

function draftRoute(card: ServedCard, whole: Claims, { kids, rule }: Signed): Omit<RouteTerms, 'max_card_bytes'> {
  const signed = rule && readClaims(card, rule);
  const claims = signed?.interfaces.length ? signed : whole;
  return {
    allowed_kids: kids,
    ...(rule && { allowed_payload_rules: [rule] }),
    ...(claims === whole && { card_sha256: sha256(card.payload('served')) }),
    ...offeredTerms(claims),
    required_authentication: structuredClone(whole.authentication) as Record<string, string[]>[],
  };
}
