import type { KeyObject } from 'node:crypto';
import { verifyJws } from './algorithms.js';
import { type Jws, readJws } from './jws.js';
import { oldPythonJson } from './old-python.js';
import { type CardDenial, denyCard } from './reasons.js';
import { PAYLOAD_RULES, type ServedCard } from './served-card.js';
import type { CardAlgorithm, PayloadRule } from './types.js';

/** Four keys, each under all three rules. */
export const MAX_SIGNATURES = 12;

export interface PinnedKey {
  readonly key: KeyObject;
  /** Those that both the key and the policy allow. */
  readonly algorithms: readonly CardAlgorithm[];
  readonly jku: string | null;
  readonly revoked: boolean;
}

interface SignedBy {
  readonly kid: string;
  readonly rule: PayloadRule;
}

interface Candidate {
  readonly jws: Jws;
  readonly algorithm: CardAlgorithm;
  readonly key: KeyObject;
}

/** In the order of the checks. Of several unusable signatures, the one that got furthest explains the denial. */
const OBSTACLES = [
  'card_signature_malformed',
  'card_key_not_approved',
  'card_key_revoked',
  'card_jku_differs',
  'card_algorithm_not_allowed',
] as const;
type Obstacle = (typeof OBSTACLES)[number];

/** One good signature is enough: the others may be for keys that this route does not know yet, or no longer trusts. */
export function verifySignatures(
  card: ServedCard,
  keys: ReadonlyMap<string, PinnedKey>,
  rules: readonly PayloadRule[],
): SignedBy | CardDenial {
  if (card.signatures.length === 0) return denyCard('card_unsigned');
  if (card.signatures.length > MAX_SIGNATURES) {
    return denyCard('card_too_many_signatures', `The card has more than ${MAX_SIGNATURES} signatures.`);
  }
  const found = card.signatures.map((entry) => findKey(readJws(entry), keys));
  const candidates = found.filter((candidate) => typeof candidate !== 'string');
  if (candidates.length === 0) return denyCard(OBSTACLES.findLast((obstacle) => found.includes(obstacle)) as Obstacle);
  // A lone signature matches one payload at most, so the likeliest goes first. Among several, the fullest wins.
  const order = candidates.length === 1 ? rules : rules.toReversed();
  return match(card, candidates, order) ?? explainMismatch(card, candidates, rules);
}

/** Where rules give the same payload, the signer's own is unknown, so the one that promises least is reported. */
function match(card: ServedCard, candidates: Candidate[], rules: readonly PayloadRule[]): SignedBy | undefined {
  const tried: Buffer[] = [];
  for (const rule of rules) {
    const payload = card.payload(rule);
    if (tried.some((earlier) => earlier.equals(payload))) continue;
    tried.push(payload);
    const signer = findSigner(candidates, payload);
    if (signer === undefined) continue;
    const weakest = PAYLOAD_RULES.find((other) => rules.includes(other) && card.payload(other).equals(payload));
    return { kid: signer.jws.kid, rule: weakest ?? rule };
  }
  return undefined;
}

function findSigner(candidates: Candidate[], payload: Buffer): Candidate | undefined {
  return candidates.find(({ jws, algorithm, key }) => verifyJws(algorithm, key, jws, payload));
}

function explainMismatch(card: ServedCard, candidates: Candidate[], rules: readonly PayloadRule[]): CardDenial {
  const excluded = PAYLOAD_RULES.filter((rule) => !rules.includes(rule));
  const signed = match(card, candidates, excluded);
  if (signed !== undefined) {
    return denyCard('card_rule_not_allowed', `The card is signed under \`${signed.rule}\`, which the route excludes.`);
  }
  const oldPayload = Buffer.from(oldPythonJson(card.projection('pruned').value));
  const byOldPython = !oldPayload.equals(card.payload('pruned')) && findSigner(candidates, oldPayload) !== undefined;
  return denyCard(byOldPython ? 'card_signed_by_old_python_sdk' : 'card_signature_invalid');
}

function findKey(jws: Jws | undefined, keys: ReadonlyMap<string, PinnedKey>): Candidate | Obstacle {
  if (jws === undefined) return 'card_signature_malformed';
  const pinned = keys.get(jws.kid);
  if (pinned === undefined) return 'card_key_not_approved';
  if (pinned.revoked) return 'card_key_revoked';
  if (jws.jku !== undefined && jws.jku !== pinned.jku) return 'card_jku_differs';
  const algorithm = pinned.algorithms.find((allowed) => allowed === jws.alg);
  return algorithm === undefined ? 'card_algorithm_not_allowed' : { jws, algorithm, key: pinned.key };
}
