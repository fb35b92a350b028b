import { createPublicKey, type JsonWebKey, type KeyObject } from 'node:crypto';
import { openSignedPolicy, type PolicySource } from '../../evidence/policy.js';
import { parseTime } from '../../evidence/time.js';
import { AirlockError } from '../../json/error.js';
import { httpsOrigin, httpsUrl } from '../url.js';
import { algorithmsFor } from './algorithms.js';
import { deepFreeze } from './freeze.js';
import { CARD_POLICY, type CardPolicyDocument, type KeyTerms, type RouteTerms } from './policy-document.js';
import { MAX_CARD_BYTES, PAYLOAD_RULES } from './served-card.js';
import type { PinnedKey } from './signatures.js';
import type { CardAlgorithm, PayloadRule } from './types.js';

/** What a policy approves at one card URL. */
export interface PolicyRoute {
  readonly cardUrl: string;
  readonly maxCardBytes: number;
  readonly terms: RouteTerms;
  readonly keys: ReadonlyMap<string, PinnedKey>;
  readonly rules: readonly PayloadRule[];
}

export interface CardPolicy {
  readonly sha256: string;
  readonly version: string | number;
  /** Epoch milliseconds. Every verification checks it. */
  readonly notAfter: number;
  /** The exact bytes and their signature, to keep as evidence. */
  readonly payload: Buffer;
  readonly bundle: Buffer;
  route(cardUrl: string): PolicyRoute | undefined;
}

const PRIVATE_JWK_MEMBERS = ['d', 'p', 'q', 'dp', 'dq', 'qi', 'oth', 'k'];

/** Throws unless the policy is the pinned one, is signed and is sound. An expired one loads, for replay, and denies. */
export function loadCardPolicy(source: PolicySource): CardPolicy {
  const { value, sha256, payload, bundle } = openSignedPolicy(CARD_POLICY, source);
  return Object.freeze({ ...compilePolicy(value), sha256, payload, bundle });
}

export function compilePolicy(document: CardPolicyDocument): Pick<CardPolicy, 'version' | 'notAfter' | 'route'> {
  return { version: document.policy_version, notAfter: parseTime(document.not_after), route: indexRoutes(document) };
}

function indexRoutes(document: CardPolicyDocument): CardPolicy['route'] {
  const keys = new Map<string, PinnedKey>();
  for (const [kid, terms] of Object.entries(document.keys_by_kid)) {
    keys.set(kid, pinKey(kid, terms, document.allowed_algorithms));
  }
  const routes = new Map<string, PolicyRoute>();
  for (const [address, terms] of Object.entries(document.routes)) {
    const cardUrl = httpsUrl(address)?.href ?? refuseRoute(address, 'is not a plain HTTPS URL');
    if (routes.has(cardUrl)) refuseRoute(address, 'is another spelling of an earlier route');
    routes.set(cardUrl, readRoute(cardUrl, terms, keys));
  }
  return (cardUrl) => routes.get(cardUrl) ?? routes.get(httpsUrl(cardUrl)?.href ?? '');
}

function readRoute(cardUrl: string, terms: RouteTerms, keys: ReadonlyMap<string, PinnedKey>): PolicyRoute {
  if (keys.size === 0 && terms.card_sha256 === undefined) refuseRoute(cardUrl, 'has neither a key nor a card_sha256');
  const origins = terms.allowed_endpoint_origins.map(
    (origin) => httpsOrigin(origin) ?? refuseRoute(cardUrl, `allows ${JSON.stringify(origin)}, not an HTTPS origin`),
  );
  const routeKeys = new Map<string, PinnedKey>();
  for (const kid of terms.allowed_kids) {
    const key = keys.get(kid);
    if (key !== undefined) routeKeys.set(kid, key);
  }
  return Object.freeze({
    cardUrl,
    maxCardBytes: Math.min(terms.max_card_bytes, MAX_CARD_BYTES),
    terms: deepFreeze({
      ...terms,
      allowed_endpoint_origins: origins,
      allowed_skill_ids: sortedSet(terms.allowed_skill_ids),
      allowed_extension_uris: sortedSet(terms.allowed_extension_uris),
    }),
    keys: routeKeys,
    rules: Object.freeze(PAYLOAD_RULES.filter((rule) => terms.allowed_payload_rules?.includes(rule) ?? true)),
  });
}

function sortedSet(names: readonly string[]): string[] {
  return [...new Set(names)].sort();
}

function pinKey(kid: string, { jwk, jku, revoked }: KeyTerms, allowed: readonly CardAlgorithm[]): PinnedKey {
  const key = readPublicJwk(kid, jwk);
  const signs = jwk.use === undefined || jwk.use === 'sig';
  const algorithms = algorithmsFor(key).filter(
    (algorithm) => signs && allowed.includes(algorithm) && (jwk.alg ?? algorithm) === algorithm,
  );
  return Object.freeze({ key, algorithms: Object.freeze(algorithms), jku, revoked });
}

export function readPublicJwk(kid: string, jwk: KeyTerms['jwk']): KeyObject {
  const refuse = (problem: string): never => {
    throw new AirlockError('invalid_card_policy', `The key ${JSON.stringify(kid)} ${problem}.`);
  };
  if (PRIVATE_JWK_MEMBERS.some((member) => member in jwk)) refuse('holds secret material; give its public half');
  try {
    return createPublicKey({ key: jwk as JsonWebKey, format: 'jwk' });
  } catch {
    return refuse('is not a valid EC, OKP or RSA public JWK');
  }
}

function refuseRoute(cardUrl: string, problem: string): never {
  throw new AirlockError('invalid_card_policy', `The route ${JSON.stringify(cardUrl)} ${problem}.`);
}
