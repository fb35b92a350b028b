// The limits of what is read from memory.
import { certificateBlocks, readCertificate } from '../../lib/discovery/pki/certificate.js';
import { signatureIn, signBlob } from '../../lib/evidence/bundle.js';
import * as api from '../../lib/index.js';
import { CARD, CARD_URL, keyTerms, loadSigned, policyDocument } from '../../test/cards/fixtures.js';
import { IDENTITY, MIB, messageOf } from './cost.js';
import { blanks, endless, limit, refuses } from './limit.js';

const nested = (depth: number): string => '['.repeat(depth) + ']'.repeat(depth);
const repeated = (count: number, item: string): string => Array(count).fill(item).join();

/** Small in memory, and 2^60 values as text. */
const doubling = (): unknown => Array.from({ length: 60 }).reduce((inner) => [inner, inner], 'x'.repeat(100));

function checkJson(): void {
  const deep = (depth: number): Buffer => Buffer.from(nested(depth));
  const long = (size: number): Buffer => Buffer.from(`0.${'1'.repeat(size - 2)}`);
  for (const read of [api.parse, api.canonicalize, api.inspect, api.inspectAsync, api.canonicalizeAsync]) {
    limit(`${read.name}, size`, 64 * MIB, 200 * MIB, 'too_large', blanks, read);
    limit(`${read.name}, depth`, 256, 10_000_000, 'too_deep', deep, read);
    limit(`${read.name}, number`, 2048, 10_000_000, 'number_out_of_range', long, read);
  }
  for (const read of [api.inspectAsync, api.canonicalizeAsync]) {
    refuses(
      `${read.name}, an endless string`,
      'too_large',
      () => '"',
      (opening) => read(endless(opening, 'A fare. ')),
    );
  }
  refuses('canonicalizeValue, a value that doubles', 'too_large', doubling, api.canonicalizeValue);

  const boundary = new api.PeerBoundary();
  const contain = (output: unknown): unknown => boundary.contain({ peer: 'booker', output }, { tenant: 'acme' });
  limit('contain, size', 256 * 1024, 200 * MIB, 'too_large', blanks, contain);
  limit('contain, depth', 256, 100_000, 'too_deep', deep, contain);
  refuses('contain, a value that doubles', 'too_large', doubling, contain);
}

function checkMessages(airlock: api.Airlock): void {
  const admit = (bytes: Buffer): unknown => airlock.admit(bytes, IDENTITY);
  const text = '{"text":"A fare."}';
  const sized = (size: number): Buffer => Buffer.alloc(size, ' ').fill(messageOf(text), 0, messageOf(text).length);
  const references = (count: number): Buffer => messageOf(text, `,"referenceTaskIds":[${repeated(count, '"t"')}]`);
  const link = (size: number): Buffer => messageOf(`{"url":"${'https://a.example/'.padEnd(size, 'a')}"}`);
  limit('admit, size', 4 * MIB, 200 * MIB, 'too_large', sized, admit);
  limit('admit, depth', 256, MIB, 'too_deep', (depth) => messageOf(`{"data":${nested(depth - 3)}}`), admit);
  limit('admit, id', 256, MIB, 'invalid_message', (size) => messageOf(text, `,"taskId":"${'t'.repeat(size)}"`), admit);
  limit('admit, references', 1024, 500_000, 'invalid_message', references, admit);
  limit('admit, URL', 8192, MIB, 'invalid_message', link, admit);

  const working = 'data: {"statusUpdate":{"taskId":"t-1","status":{"state":"TASK_STATE_WORKING"}}}\n\n';
  const streams: [string, string, string, string, api.AdmitStreamOptions?][] = [
    ['an endless event', 'too_large', 'data: "', 'a'],
    ['endless lines of one event', 'too_large', '', 'data: a\n'],
    ['endless comments', 'stream_limit', '', `: ${'a'.repeat(1000)}\n`],
    ['endless events', 'stream_limit', '', working, { maxEvents: 20 }],
  ];
  for (const [name, reason, opening, piece, options] of streams) {
    refuses(
      `admitStream, ${name}`,
      reason,
      () => undefined,
      async () => {
        let last: unknown;
        for await (const outcome of airlock.admitStream(endless(opening, piece), IDENTITY, options)) last = outcome;
        return last;
      },
    );
  }
}

async function checkEvidence(): Promise<void> {
  const signer = await api.openSigner(api.generateKeyPair().privatePem);
  const policy = await loadSigned(policyDocument({ agent: keyTerms(signer.publicKey) }, { max_card_bytes: 4 * MIB }));
  const verify = (bytes: Buffer): unknown =>
    api.verifyAgentCard(bytes, { policy, cardUrl: CARD_URL, bindings: ['JSONRPC'] });
  const card = (more: string): Buffer => Buffer.from(`${JSON.stringify(CARD).slice(0, -1)},${more}}`);
  const signatures = (count: number): Buffer =>
    card(`"signatures":[${repeated(count, '{"protected":"e30","signature":"AA"}')}]`);
  limit('card, size', 4 * MIB, 200 * MIB, 'card_too_large', blanks, verify);
  limit('card, depth', 64, MIB, 'card_invalid_json', (depth) => card(`"x":${nested(depth - 1)}`), verify);
  limit('card, signatures', 12, 100_000, 'card_too_many_signatures', signatures, verify);

  const bundle = await signBlob(Buffer.from('{}'), signer);
  const padded = (size: number): Buffer => Buffer.alloc(size, ' ').fill(bundle, 0, bundle.length);
  limit(
    'bundle, size',
    MIB,
    200 * MIB,
    'no_signature',
    padded,
    (bytes) => signatureIn(bytes) ?? { reason: 'no_signature' },
  );
  const certificate = (): Buffer => Buffer.alloc(50 * MIB, Buffer.of(0x30, 0x80));
  refuses('certificate, size', 'invalid_der', certificate, (der) => certificateBlocks(der).map(readCertificate));
}

export async function checkRefusals(airlock: api.Airlock): Promise<void> {
  await checkEvidence();
  checkJson();
  checkMessages(airlock);
}
