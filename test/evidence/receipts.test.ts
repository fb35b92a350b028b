import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { signBlob, verifyBlob } from '../../lib/evidence/bundle.js';
import { HeadDocument, MAX_TREE_SIZE } from '../../lib/evidence/head.js';
import { Keyring, keyId } from '../../lib/evidence/keys.js';
import { buildTree } from '../../lib/evidence/merkle.js';
import { headDigestOf, ReceiptSigner, ReceiptVerifier, type Signed } from '../../lib/evidence/receipts.js';
import { sha256 } from '../../lib/json/index.js';
import { inclusionPath, treeHash } from './reference-merkle.js';
import { newKey, remoteSigner, withCode } from './signers.js';

const key = await newKey();
const shared = { shareSignatures: true };
const signer = new ReceiptSigner('ingress', key.signer, shared);
const verifier = () => new ReceiptVerifier('ingress', key.keyring);
const receipts = (count: number, batch = 'a') =>
  Array.from({ length: count }, (_, index) => Buffer.from(JSON.stringify({ batch, index })));

function flipped(bytes: Buffer, at: number): Buffer {
  const copy = Buffer.from(bytes);
  copy[at]! ^= 1;
  return copy;
}

async function headOver(leaves: Buffer[], changes: object, by = key.signer): Promise<Signed[]> {
  const tree = buildTree(leaves);
  const fields = { ...HeadDocument.read((await signer.sign(receipts(2)))[0]!.head!.payload) };
  const payload = HeadDocument.write({ ...fields, tree_size: leaves.length, root_sha256: tree.rootSha256, ...changes });
  const head = { sha256: sha256(payload), payload, bundle: await signBlob(payload, by) };
  return tree.proofs(head.sha256).map((bundle, index) => ({ payload: leaves[index]!, bundle, head }));
}

describe('trees', () => {
  test('roots and paths equal the reference for every size up to 70', () => {
    for (let size = 1; size <= 70; size++) {
      const leaves = receipts(size);
      const tree = buildTree(leaves);
      expect(tree.rootSha256).toBe(treeHash(leaves).toString('hex'));
      const paths = tree.proofs('00'.repeat(32)).map((proof) => proof.toString('hex', 44));
      expect(paths).toEqual(leaves.map((_, index) => Buffer.concat(inclusionPath(index, leaves)).toString('hex')));
    }
  });

  test('leaves of any length hash as the reference does', () => {
    const leaves = fc.array(fc.uint8Array({ maxLength: 300, size: 'max' }), { minLength: 1 });
    fc.assert(
      fc.property(leaves, (items) => {
        expect(buildTree(items).rootSha256).toBe(treeHash(items.map((item) => Buffer.from(item))).toString('hex'));
      }),
      { seed: 1 },
    );
  });

  test('an empty tree, or a leaf that is not bytes, is an error', () => {
    expect(() => buildTree([])).toThrow(RangeError);
    expect(() => buildTree(['text' as any])).toThrow(TypeError);
  });
});

describe('shared signatures', () => {
  test('a batch has one head, which is an ordinary signed blob', async () => {
    const payloads = receipts(5);
    const signed = await signer.sign(payloads);
    const head = signed[0]!.head!;
    expect(JSON.parse(head.payload.toString())).toEqual({
      schema_version: 'a2a-airlock.batch-head.v1',
      stage: 'ingress',
      key_id: keyId(key.publicKey),
      tree_size: 5,
      root_sha256: treeHash(payloads).toString('hex'),
    });
    expect(verifyBlob(head.payload, head.bundle, key.keyring)).toBe(keyId(key.publicKey));
    expect(signed.map(({ bundle }) => headDigestOf(bundle))).toEqual(Array(5).fill(sha256(head.payload)));
    expect(headDigestOf(head.bundle)).toBeUndefined();
    for (const receipt of signed) expect(verifier().verify([receipt])).toEqual([true]);
  });

  test('one receipt alone, or any with sharing off, has a cosign bundle', async () => {
    const each = await new ReceiptSigner('ingress', key.signer, { shareSignatures: false }).sign(receipts(40));
    const signed = [...(await signer.sign(receipts(1))), ...each];
    expect(each.map(({ payload }) => payload)).toEqual(receipts(40));
    for (const { payload, bundle, head } of signed) {
      expect(head).toBeUndefined();
      expect(verifyBlob(payload, bundle, key.keyring)).toBeDefined();
    }
    expect(verifier().verify(signed)).toEqual(Array(41).fill(true));
    expect(await signer.sign([])).toEqual([]);
    expect(verifier().verify([])).toEqual([]);
  });

  test('more receipts than one tree holds are split over trees', async () => {
    const signed = await signer.sign(receipts(MAX_TREE_SIZE + 2));
    expect(new Set(signed.map(({ head }) => head)).size).toBe(2);
    expect(verifier().verify(signed).filter(Boolean)).toHaveLength(MAX_TREE_SIZE + 2);
  });

  test('in any mix of trees and order, exactly the altered receipts fail', async () => {
    const pool = (await Promise.all([1, 2, 7, 64, 100].map((size) => signer.sign(receipts(size, `${size}`))))).flat();
    const change = fc.constantFrom('none', 'none', 'payload', 'proof');
    const picks = fc.array(fc.tuple(fc.constantFrom(...pool), change, fc.nat()), { maxLength: 200, size: 'max' });
    const warm = verifier();
    fc.assert(
      fc.property(picks, (batch) => {
        const signed = batch.map(([receipt, what, at]) => {
          if (what === 'none') return receipt;
          if (what === 'payload' || !receipt.head) return { ...receipt, payload: flipped(receipt.payload, at % 20) };
          return { ...receipt, bundle: flipped(receipt.bundle, at % receipt.bundle.length) };
        });
        expect(warm.verify(signed)).toEqual(batch.map(([, what]) => what === 'none'));
      }),
      { seed: 2 },
    );
  });

  test('a proof for another position, or of another length, is refused', async () => {
    const signed = await signer.sign(receipts(11));
    const forged = signed.flatMap((receipt, index) => {
      const moved = [...Array(17).keys(), 2 ** 32 - 1].filter((position) => position !== index);
      return [
        ...moved.map((position) => {
          const bundle = Buffer.from(receipt.bundle);
          bundle.writeUInt32BE(position, 40);
          return bundle;
        }),
        signed[(index + 1) % 11]!.bundle,
        ...[0, 43, 44, -32, -1].map((end) => receipt.bundle.subarray(0, end)),
        ...[1, 32].map((extra) => Buffer.concat([receipt.bundle, Buffer.alloc(extra)])),
      ].map((bundle) => ({ ...receipt, bundle }));
    });
    expect(verifier().verify([...signed, ...forged])).toEqual([...signed.map(() => true), ...forged.map(() => false)]);
  });

  test('a proof from another tree or stage, or without its head, is refused', async () => {
    const [ours] = await signer.sign(receipts(4));
    const [other] = await signer.sign(receipts(4, 'b'));
    const [otherStage] = await new ReceiptSigner('promoter', key.signer, shared).sign(receipts(4));
    const relabelled = Buffer.concat([other!.bundle.subarray(0, 40), ours!.bundle.subarray(40)]);
    const forged = [
      { ...ours!, head: other!.head },
      { ...ours!, head: other!.head, bundle: relabelled },
      { ...ours!, head: undefined },
      otherStage!,
      { ...otherStage!, head: ours!.head },
    ];
    expect(verifier().verify([ours!, ...forged])).toEqual([true, false, false, false, false, false]);
  });

  test('an inner node does not pass as a leaf', async () => {
    const leaves = receipts(4);
    const [first] = await signer.sign(leaves);
    const children = Buffer.concat([treeHash([leaves[0]!]), treeHash([leaves[1]!])]);
    const bundle = Buffer.concat([first!.bundle.subarray(0, 44), treeHash(leaves.slice(2))]);
    const forged = [children, Buffer.concat([Buffer.of(1), children])].map((payload) => ({
      ...first!,
      payload,
      bundle,
    }));
    expect(verifier().verify(forged)).toEqual([false, false]);
  });
});

describe('heads', () => {
  test('a head never passes as a receipt', async () => {
    const head = (await signer.sign(receipts(2)))[0]!.head!;
    const inTree = await headOver([head.payload, ...receipts(1)], {});
    expect(verifier().verify([{ payload: head.payload, bundle: head.bundle }, ...inTree])).toEqual([
      false,
      false,
      true,
    ]);
    await expect(signer.sign([head.payload])).rejects.toMatchObject(withCode('invalid_document'));
  });

  test('a receipt never passes as a head, even one with the same fields', async () => {
    const leaves = receipts(2);
    const real = (await signer.sign(leaves))[0]!.head!.payload.toString();
    for (const text of [`${real}\n`, ` ${real}`, real.replace('}', ',"z":1}')]) {
      const [single] = await signer.sign([Buffer.from(text)]);
      const head = { ...single!, sha256: sha256(single!.payload) };
      const bundle = buildTree(leaves).proofs(head.sha256)[0]!;
      expect(verifier().verify([single!, { payload: leaves[0]!, bundle, head }])).toEqual([true, false]);
    }
  });

  test('a head must name the key that signed it and the size of its tree', async () => {
    const second = await newKey();
    const both = new ReceiptVerifier('ingress', new Keyring([key.publicKey, second.publicKey]));
    expect(both.verify(await headOver(receipts(3), {}))).toEqual([true, true, true]);
    expect(both.verify(await headOver(receipts(3), {}, second.signer))).toEqual([false, false, false]);
    expect(both.verify(await headOver(receipts(3), { tree_size: 4 }))).toEqual([false, false, false]);
  });

  test('a head is checked once, and its cached verdict covers only its exact bytes', async () => {
    const keyring = new Keyring([key.publicKey]);
    const checks = vi.spyOn(keyring, 'verify');
    const cached = new ReceiptVerifier('ingress', keyring);
    const signed = await signer.sign(receipts(8));
    const head = signed[0]!.head!;
    const reread = signed.map((receipt) => ({ ...receipt, head: { ...head, payload: Buffer.from(head.payload) } }));
    expect([...cached.verify(signed), ...cached.verify(reread)]).toEqual(Array(16).fill(true));
    expect(checks).toHaveBeenCalledTimes(1);

    const otherBundle = await signBlob(Buffer.from('{}'), key.signer);
    const altered = [{ bundle: otherBundle }, { payload: flipped(head.payload, 100) }, { sha256: 'ab'.repeat(32) }];
    const forged = altered.map((change) => ({ ...signed[0]!, head: { ...head, ...change } }));
    expect(cached.verify([signed[1]!, ...forged, signed[2]!])).toEqual([true, false, false, false, true]);
  });

  test('receipts of a retired key verify until it is revoked, cached or not', async () => {
    const next = await newKey();
    const keyring = new Keyring([next.publicKey, key.publicKey]);
    const rotated = new ReceiptVerifier('ingress', keyring);
    const old = [...(await signer.sign(receipts(2))), ...(await signer.sign(receipts(1)))];
    const current = await new ReceiptSigner('ingress', next.signer, shared).sign(receipts(2));
    expect(rotated.verify([...old, ...current])).toEqual([true, true, true, true, true]);
    keyring.revoke(keyId(key.publicKey));
    expect(rotated.verify([...old, ...current])).toEqual([false, false, false, true, true]);
  });
});

describe('a KMS', () => {
  test('a slow one is asked once a batch', async () => {
    const answer = vi.fn((signature: Buffer) => delay(30, signature));
    const kms = remoteSigner(answer);
    const signed = await new ReceiptSigner('ingress', kms.signer, shared).sign(receipts(100));
    expect(new ReceiptVerifier('ingress', kms.keyring).verify(signed)).toEqual(Array(100).fill(true));
    expect(answer).toHaveBeenCalledTimes(1);
  });

  test('with sharing off it sees a bounded number of calls at once', async () => {
    let [open, most] = [0, 0];
    const kms = remoteSigner(async (signature) => {
      most = Math.max(most, ++open);
      await delay(1);
      open--;
      return signature;
    });
    await new ReceiptSigner('ingress', kms.signer, { shareSignatures: false }).sign(receipts(100));
    expect(most).toBe(32);
  });

  test.each<[string, (signature: Buffer) => Promise<any>, RegExp]>([
    ['hangs', () => new Promise(() => {}), /no answer in 20 ms/],
    ['rejects', () => Promise.reject(new RangeError('the payload')), /threw RangeError$/],
    ['signs wrongly', async (signature) => flipped(signature, 10), /does not verify/],
    ['answers with text', async (signature) => signature.toString('base64'), /does not verify/],
  ])('one that %s fails the batch, and the next batch is signed', async (_, fault, message) => {
    const kms = remoteSigner(vi.fn(async (signature) => signature).mockImplementationOnce(fault));
    const remote = new ReceiptSigner('ingress', kms.signer, { ...shared, timeoutMs: 20 });
    const failure = { ...withCode('signer_failed'), message: expect.stringMatching(message) };
    await expect(remote.sign(receipts(3))).rejects.toMatchObject(failure);
    expect(new ReceiptVerifier('ingress', kms.keyring).verify(await remote.sign(receipts(2)))).toEqual([true, true]);
  });
});
