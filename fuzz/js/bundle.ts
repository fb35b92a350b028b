// No change to a bundle or a proof makes other bytes verify, and none affects a neighbour's answer.
import assert from 'node:assert/strict';
import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import fc from 'fast-check';
import {
  Keyring,
  keyId,
  ReceiptSigner,
  ReceiptVerifier,
  type Signed,
  type SignedHead,
  type Signer,
  signBlob,
  verifyBlob,
} from '../../lib/evidence/index.js';
import { sha256 } from '../../lib/json/index.js';
import { byteEdits, editBytes, editValue, fixedKey, valueEdits } from './edits.js';

const signerOf = (key: KeyObject): Signer => ({
  publicKey: createPublicKey(key),
  sign: (payload) => sign(null, payload, key),
});
const [OURS, STRANGER] = [signerOf(fixedKey(1)), signerOf(fixedKey(2))];
const KEYRING = new Keyring([OURS.publicKey]);

const PAYLOAD = Buffer.from('{"policy_version":"7"}');
const BUNDLE = JSON.parse(`${await signBlob(PAYLOAD, OURS)}`);
const SIGNATURE: string = BUNDLE.messageSignature.signature;
const BUNDLES = [BUNDLE, { base64Signature: SIGNATURE }, JSON.parse(`${await signBlob(PAYLOAD, STRANGER)}`)];

/** By JSON.parse and node:crypto alone. The bytes must have no duplicate key. */
function referenceAccepts(payload: Buffer, bytes: Buffer): boolean {
  try {
    const { mediaType, base64Signature, messageSignature } = JSON.parse(
      new TextDecoder('utf8', { fatal: true }).decode(bytes),
    );
    if (mediaType !== undefined && (mediaType !== BUNDLE.mediaType || base64Signature !== undefined)) return false;
    const encoded = mediaType === undefined ? base64Signature : messageSignature.signature;
    return encoded === btoa(atob(encoded)) && verify(null, payload, OURS.publicKey, Buffer.from(encoded, 'base64'));
  } catch {
    return false;
  }
}

const bundleEdits = valueEdits(
  fc.constantFrom('mediaType', 'base64Signature', 'messageSignature', 'signature', 'dsseEnvelope', 'hint'),
  fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(SIGNATURE, ` ${SIGNATURE}`, SIGNATURE.slice(0, -2), [SIGNATURE], BUNDLE.mediaType, BUNDLE),
  ),
);

const signBatch = (stage: string, signer: Signer, size: number): Promise<Signed[]> =>
  new ReceiptSigner(stage, signer, { shareSignatures: true }).sign(
    Array.from({ length: size }, (_, index) => Buffer.from(`{"receipt":${index},"of":${size}}`)),
  );

/** Its cache of heads lives on from input to input. */
const SEASONED = new ReceiptVerifier('ingress', KEYRING);

function assertAnswers(batch: readonly Signed[], expected: readonly boolean[]): void {
  assert.deepEqual(new ReceiptVerifier('ingress', KEYRING).verify(batch), expected);
  assert.deepEqual(SEASONED.verify(batch), expected);
}

const size = fc.integer({ min: 2, max: 40 });
const field = fc.constantFrom('payload', 'bundle');

export const properties = {
  'a bundle verifies exactly when the reference says so': fc.property(
    fc.constantFrom(...BUNDLES),
    bundleEdits,
    fc.oneof(fc.constant([]), byteEdits),
    fc.oneof(fc.constant([]), byteEdits),
    (original, changes, edits, payloadEdits) => {
      const bundle = editBytes(editValue(original, changes), changes.length === 0 ? edits : []);
      const payload = editBytes(PAYLOAD, payloadEdits);
      const expected = referenceAccepts(payload, bundle) ? keyId(OURS.publicKey) : undefined;
      assert.equal(verifyBlob(payload, bundle, KEYRING), expected);
    },
  ),

  'a changed receipt or proof fails alone': fc.asyncProperty(
    size,
    fc.nat(),
    field,
    byteEdits,
    async (count, where, name, edits) => {
      const batch = await signBatch('ingress', OURS, count);
      const receipt = batch[where % count] as Signed;
      const edited = { ...receipt, [name]: editBytes(receipt[name], edits) };
      assertAnswers(
        batch.with(where % count, edited),
        batch.map((other) => other !== receipt || edited[name].equals(receipt[name])),
      );
    },
  ),

  'a changed head fails alone': fc.asyncProperty(
    size,
    fc.nat(),
    field,
    byteEdits,
    fc.boolean(),
    async (count, where, name, edits, renames) => {
      const batch = await signBatch('ingress', OURS, count);
      const receipt = batch[where % count] as Signed;
      const original = receipt.head as SignedHead;
      const head = { ...original, [name]: editBytes(original[name], edits) };
      if (renames) head.sha256 = sha256(head.payload);
      assertAnswers(
        batch.with(where % count, { ...receipt, head }),
        batch.map((other) => other !== receipt || referenceAccepts(head.payload, head.bundle)),
      );
    },
  ),

  'parts of different batches do not combine': fc.asyncProperty(
    size,
    fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat())),
    async (count, picks) => {
      const genuine = [...(await signBatch('ingress', OURS, count)), ...(await signBatch('ingress', OURS, 1))];
      const foreign = [...(await signBatch('promoter', OURS, count)), ...(await signBatch('ingress', STRANGER, count))];
      const head = genuine[0]?.head as SignedHead;
      const pool: Signed[] = [...genuine, ...foreign, { payload: head.payload, bundle: head.bundle }];
      const pick = (index: number): Signed => pool[index % pool.length] as Signed;
      const mixed = picks.map(([a, b, c]) => ({
        payload: pick(a).payload,
        bundle: pick(b).bundle,
        head: pick(c).head,
      }));
      const batch = [...pool, ...mixed];
      const isGenuine = ({ payload, bundle, head: given }: Signed): boolean =>
        genuine.some(
          (good) => good.payload.equals(payload) && good.bundle === bundle && (!good.head || good.head === given),
        );
      assertAnswers(batch, batch.map(isGenuine));
    },
  ),
};
