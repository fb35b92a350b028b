import assert from 'node:assert/strict';
import { generateKeyPairSync, sign, verify } from 'node:crypto';
import { type AgentCard, generateAgentCardSignature } from '@a2a-js/sdk';
import * as airlock from 'a2a-airlock';
import { CARD } from '../../test/cards/fixtures.js';
import { type Input, messageInputs } from '../support/inputs.js';
import { measureAsync } from '../support/measure.js';
import { formatRatio, printTable } from '../support/report.js';

type Contest = readonly [name: string, ours: () => unknown, besideName: string, beside: () => unknown];

const CHUNK_BYTES = 16 * 1024;
const BATCH_SIZE = 64;

function inChunks(bytes: Buffer): airlock.Inspection {
  const inspector = new airlock.Inspector();
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) inspector.write(bytes.subarray(at, at + CHUNK_BYTES));
  return inspector.end();
}

/** The limit of a chunked or asynchronous form is the plain call, which other benchmarks put beside its rivals. */
function otherForms({ name, bytes }: Input): Contest[] {
  const boundary = new airlock.PeerBoundary({ maxBytes: bytes.length });
  const answer = [{ peer: 'bench', output: bytes }, { tenant: 'bench' }] as const;
  const inspect = (): unknown => airlock.inspect(bytes);
  const texts = String(bytes).split('"');
  const joined = texts.join(' ');
  assert.deepEqual(inChunks(bytes), inspect());
  // biome-ignore format: a table
  return [
    [`Inspector, ${name}`, () => inChunks(bytes), 'inspect', inspect],
    [`inspectAsync, ${name}`, () => airlock.inspectAsync(bytes), 'inspect', inspect],
    [`canonicalizeAsync, ${name}`, () => airlock.canonicalizeAsync(bytes), 'canonicalize', () => airlock.canonicalize(bytes)],
    [`containAsync, ${name}`, () => boundary.containAsync(...answer), 'contain', () => boundary.contain(...answer)],
    [`screenTexts, ${name}`, () => airlock.screenTexts(texts), 'screen, as one text', () => airlock.screen(joined)],
  ];
}

async function signatures({ bytes }: Input): Promise<Contest[]> {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signer = await airlock.openSigner(privateKey.export({ type: 'pkcs8', format: 'pem' }));
  const keyring = new airlock.Keyring([publicKey]);
  const bundle = await airlock.signBlob(bytes, signer);
  const bareSign = (): Buffer => sign('sha256', bytes, privateKey);
  const signature = bareSign();
  const bareVerify = (): void => assert(verify('sha256', bytes, publicKey, signature));
  const payloads = Array.from({ length: BATCH_SIZE }, (_, index) => Buffer.from(`[${index},${bytes}]`));
  const receiptSigner = new airlock.ReceiptSigner('validator', signer, { shareSignatures: true });
  const receipts = await receiptSigner.sign(payloads);
  // A new verifier each time, since one remembers the heads that it has checked.
  const verifyBatch = (): void =>
    assert(new airlock.ReceiptVerifier('validator', keyring).verify(receipts).every(Boolean));
  const sdkSign = generateAgentCardSignature(privateKey, { alg: 'ES256', typ: 'JOSE', kid: 'agent' });
  // biome-ignore format: a table
  return [
    ['signBlob', () => airlock.signBlob(bytes, signer), 'the signature alone', bareSign],
    ['verifyBlob', () => assert(airlock.verifyBlob(bytes, bundle, keyring)), 'the signature alone', bareVerify],
    [`ReceiptSigner, ${BATCH_SIZE} receipts`, () => receiptSigner.sign(payloads), 'a signature each', () => payloads.map(bareSign)],
    [`ReceiptVerifier, ${BATCH_SIZE} receipts`, verifyBatch, 'a signature each', () => payloads.map(bareVerify)],
    ['signAgentCard', () => airlock.signAgentCard(CARD, { key: privateKey, kid: 'agent' }), '@a2a-js/sdk', () => sdkSign(CARD as AgentCard)],
  ];
}

export async function timeFunctions(): Promise<void> {
  const inputs = messageInputs();
  const [small, large] = [inputs[0], inputs.at(-1)] as [Input, Input];
  const micros = (seconds: number): string => `${(seconds * 1e6).toFixed(1)} µs`;
  const rows = [];
  for (const [name, ours, besideName, beside] of [
    ...[small, large].flatMap(otherForms),
    ...(await signatures(small)),
  ]) {
    const [own, other] = [await measureAsync(ours, 60), await measureAsync(beside, 60)];
    rows.push([name, micros(own), besideName, micros(other), formatRatio(other / own)]);
  }
  printTable('Other functions, one call at a time', ['Call', 'a2a-airlock', 'Beside', 'Its time', 'Ratio'], rows);
}
