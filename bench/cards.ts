import assert from 'node:assert/strict';
import { generateKeyPairSync, type KeyObject, verify } from 'node:crypto';
import {
  type AgentCard,
  canonicalizeAgentCard,
  generateAgentCardSignature,
  verifyAgentCardSignature,
} from '@a2a-js/sdk';
import { type CardAlgorithm, type CardPolicy, loadCardPolicy, pinAgentCard, verifyAgentCard } from 'a2a-airlock';
import { JWS_ALGORITHMS, signingInput } from '../lib/discovery/card/algorithms.js';
import { CARD, CARD_URL, GUARDED_CARD, SKILL, signPolicy } from '../test/cards/fixtures.js';
import { measure, measureAsync, medianRound } from './support/measure.js';
import { formatRatio, printMachine, printTable, printTarget } from './support/report.js';

interface Case {
  readonly name: string;
  readonly card: object;
  readonly algorithm: CardAlgorithm;
}

/** Far more than a route remembers, so that a card is forgotten before its turn comes again. */
const DISTINCT_CARDS = 64;

const manySkills = Array.from({ length: 30 }, (_, index) => ({
  ...SKILL,
  id: `port-${index}`,
  description: `High and low water at port ${index}, with heights above chart datum, for any day in the coming year.`,
  tags: ['sea', 'tides', 'navigation'],
  examples: [`When is high water at port ${index} on Friday?`],
}));

const CASES: readonly Case[] = [
  { name: 'One skill', card: CARD, algorithm: 'ES256' },
  { name: 'Security schemes', card: GUARDED_CARD, algorithm: 'ES256' },
  { name: '30 skills', card: { ...CARD, skills: manySkills }, algorithm: 'ES256' },
  { name: 'One skill', card: CARD, algorithm: 'RS256' },
  { name: 'One skill', card: CARD, algorithm: 'EdDSA' },
];

function makeKeys(algorithm: CardAlgorithm): { privateKey: KeyObject; publicKey: KeyObject } {
  if (algorithm === 'ES256') return generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return algorithm === 'EdDSA' ? generateKeyPairSync('ed25519') : generateKeyPairSync('rsa', { modulusLength: 2048 });
}

function inTurn<Item>(items: readonly Item[]): () => Item {
  let turn = 0;
  return () => items[turn++ % items.length] as Item;
}

async function pinnedPolicy(bytes: Buffer, publicKey: KeyObject): Promise<CardPolicy> {
  const pinned = pinAgentCard(bytes, { cardUrl: CARD_URL, keys: [publicKey] });
  assert(pinned.outcome === 'PASS');
  return loadCardPolicy(await signPolicy(pinned.policy));
}

/** The signature check alone, which no verifier of a new card can go under. */
function bareSignatureCheck(card: AgentCard, algorithm: CardAlgorithm, key: KeyObject): () => void {
  const [jws] = card.signatures;
  assert(jws);
  const input = signingInput(jws.protected, Buffer.from(canonicalizeAgentCard(card)));
  const signature = Buffer.from(jws.signature, 'base64url');
  const { hash, options } = JWS_ALGORITHMS[algorithm];
  return () => assert(verify(hash, input, { key, ...options }, signature));
}

async function run({ card, algorithm }: Case) {
  const { privateKey, publicKey } = makeKeys(algorithm);
  const sign = generateAgentCardSignature(privateKey, { alg: algorithm, typ: 'JOSE', kid: 'agent' });
  const cards = await Promise.all(
    Array.from({ length: DISTINCT_CARDS }, (_, index) =>
      sign({ ...card, name: `Harbour agent ${index}` } as AgentCard),
    ),
  );
  const served = cards.map((signed) => Buffer.from(JSON.stringify(signed)));
  const first = served[0] as Buffer;
  const options = { policy: await pinnedPolicy(first, publicKey), cardUrl: CARD_URL, bindings: ['JSONRPC'] };
  const ours = (bytes: Buffer): void => assert(verifyAgentCard(bytes, options).outcome === 'PASS');
  const nextBytes = inTurn(served);
  const signature = bareSignatureCheck(cards[0] as AgentCard, algorithm, publicKey);
  // The SDK starts from a parsed card and a ready key, and checks no route and no prose.
  const sdkVerify = verifyAgentCardSignature(async () => publicKey);
  const nextCard = inTurn(cards);
  return medianRound(async () => {
    const seconds = measure({ fresh: () => ours(nextBytes()), repeated: () => ours(first), signature });
    const sdk = await measureAsync(() => sdkVerify(nextCard()));
    return { ...seconds, sdk, size: first.length, ratio: sdk / seconds.fresh };
  });
}

printMachine();
const results = [];
for (const entry of CASES) results.push({ ...entry, ...(await run(entry)) });
const micros = (seconds: number): string => `${(seconds * 1e6).toFixed(1)} µs`;
printTable(
  "verifyAgentCard beside @a2a-js/sdk's verifyAgentCardSignature",
  ['Card', 'Bytes', 'Signature alone', 'SDK', 'New card', 'Ratio', 'Repeated card', 'Ratio'],
  results.map(({ name, algorithm, size, signature, sdk, fresh, repeated }) => [
    `${name}, ${algorithm}`,
    `${size}`,
    micros(signature),
    micros(sdk),
    ...[fresh, repeated].flatMap((seconds) => [micros(seconds), formatRatio(sdk / seconds)]),
  ]),
);
for (const { name, sdk, fresh, repeated } of results.filter(({ algorithm }) => algorithm === 'ES256')) {
  printTarget(`${name}, new`, sdk / fresh, 2);
  printTarget(`${name}, repeated`, sdk / repeated, 20);
}
