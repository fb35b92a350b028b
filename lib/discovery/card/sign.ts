import { createPublicKey, KeyObject, sign } from 'node:crypto';
import { type Signer, signChecked } from '../../evidence/keys.js';
import { AirlockError, canonicalizeValue } from '../../json/index.js';
import { stringify } from '../../json/stringify.js';
import type { JsonObject, JsonValue } from '../../json/value.js';
import { algorithmsFor, JWS_ALGORITHMS, signingInput } from './algorithms.js';
import { readClaims } from './claims.js';
import { derToJws } from './ecdsa.js';
import { PAYLOAD_RULES, ServedCard } from './served-card.js';
import { MAX_SIGNATURES } from './signatures.js';
import type { CardAlgorithm, PayloadRule } from './types.js';

export interface SignCardOptions {
  /** A private key, or a `Signer` such as a KMS. PS256 needs the key itself. */
  readonly key: KeyObject | Signer;
  readonly kid: string;
  /** By default the key decides: ES256, EdDSA or RS256. */
  readonly algorithm?: CardAlgorithm;
  readonly jku?: string;
  /** Adds to the card's signatures instead of replacing them, to rotate a key. */
  readonly keepSignatures?: boolean;
  /** Signs under `pruned` even where that leaves a security field open to removal. */
  readonly allowPrunedSecurity?: boolean;
}

export interface SignedCard {
  /** What to serve. */
  readonly bytes: Buffer;
  /** The rules under which the card now verifies. */
  readonly rules: readonly PayloadRule[];
  /** The rules left unsigned because they would drop a security field or the endpoint. */
  readonly withheld: readonly PayloadRule[];
}

/** Makes one signature for each distinct payload, so that a verifier finds its own whichever rule it follows. */
export async function signAgentCard(card: Uint8Array | object, options: SignCardOptions): Promise<SignedCard> {
  const served = new ServedCard(card instanceof Uint8Array ? card : Buffer.from(stringify(card)));
  const rules = PAYLOAD_RULES.filter((rule) => isSafeToSign(served, rule, options));
  const distinct = rules.filter((rule, index) =>
    rules.slice(0, index).every((earlier) => !served.payload(earlier).equals(served.payload(rule))),
  );
  const signatures: JsonValue[] = options.keepSignatures ? [...served.signatures] : [];
  if (signatures.length + distinct.length > MAX_SIGNATURES) {
    throw new AirlockError('card_too_many_signatures', `The card would have more than ${MAX_SIGNATURES} signatures.`);
  }
  for (const rule of distinct) signatures.push(await signPayload(served.payload(rule), options));
  return {
    bytes: canonicalizeValue({ ...served.body, signatures }),
    rules,
    withheld: PAYLOAD_RULES.filter((rule) => !rules.includes(rule)),
  };
}

function isSafeToSign(card: ServedCard, rule: PayloadRule, { allowPrunedSecurity }: SignCardOptions): boolean {
  if (readClaims(card, rule).interfaces.length < readClaims(card, 'served').interfaces.length) return false;
  return !card.projection(rule).erasesSecurity || (rule === 'pruned' && allowPrunedSecurity === true);
}

async function signPayload(payload: Buffer, options: SignCardOptions): Promise<JsonObject> {
  const { key, kid, jku } = options;
  if (!kid) throw new AirlockError('invalid_key', 'A card signature needs a kid.');
  const publicKey = key instanceof KeyObject ? createPublicKey(key) : key.publicKey;
  const alg = chooseAlgorithm(publicKey, options);
  const encodedHeader = Buffer.from(JSON.stringify({ alg, typ: 'JOSE', kid, jku })).toString('base64url');
  const input = signingInput(encodedHeader, payload);
  const signature = await signInput(alg, key, input);
  return { protected: encodedHeader, signature: signature.toString('base64url') };
}

async function signInput(algorithm: CardAlgorithm, key: KeyObject | Signer, input: Buffer): Promise<Buffer> {
  const { hash, options } = JWS_ALGORITHMS[algorithm];
  if (key instanceof KeyObject) return sign(hash, input, { key, ...options });
  const signature = Buffer.from(await signChecked(key, input));
  return algorithm === 'ES256' ? derToJws(signature) : signature;
}

function chooseAlgorithm(publicKey: KeyObject, { key, algorithm }: SignCardOptions): CardAlgorithm {
  if (algorithm === 'PS256' && !(key instanceof KeyObject)) {
    throw new AirlockError('invalid_key', 'PS256 needs the private key itself, because a Signer pads as RS256 does.');
  }
  const chosen = algorithmsFor(publicKey).find((fit) => fit === (algorithm ?? fit));
  if (chosen !== undefined) return chosen;
  throw new AirlockError(
    'invalid_key',
    'Cards are signed with P-256 (ES256), Ed25519 (EdDSA), or RSA of at least 2048 bits (RS256, PS256).',
  );
}
