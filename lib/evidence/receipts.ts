import { LRUCache } from 'lru-cache';
import { AirlockError } from '../json/error.js';
import { sha256 } from '../json/index.js';
import { signBlob, verifyBlob } from './bundle.js';
import { asHead, HEAD_VERSION, HeadDocument, MAX_TREE_SIZE } from './head.js';
import { type Keyring, keyId, type Signer } from './keys.js';
import { anchorFor, buildTree, checkProofs, isProof } from './merkle.js';

export { headDigestOf } from './merkle.js';

/** A batch's head and its cosign bundle. `sha256` is the digest of `payload`. */
export interface SignedHead {
  readonly sha256: string;
  readonly payload: Buffer;
  readonly bundle: Buffer;
}

/** A receipt. `bundle` is either a cosign bundle, or an inclusion proof that needs `head`. */
export interface Signed {
  readonly payload: Buffer;
  readonly bundle: Buffer;
  readonly head?: SignedHead | undefined;
}

export interface ReceiptSignerOptions {
  /** False signs every receipt by itself, for auditors who have only cosign. */
  readonly shareSignatures: boolean;
  /** For each call to the Signer. Default 10,000. */
  readonly timeoutMs?: number | undefined;
}

/** Keeps a batch of single signatures from flooding a KMS. */
const SIGNATURES_IN_FLIGHT = 32;

export class ReceiptSigner {
  readonly #stage: string;
  readonly #signer: Signer;
  readonly #options: ReceiptSignerOptions;

  constructor(stage: string, signer: Signer, options: ReceiptSignerOptions) {
    this.#stage = stage;
    this.#signer = signer;
    this.#options = options;
  }

  /** Signs all the payloads, in order, or throws AirlockError `signer_failed`. */
  async sign(payloads: readonly Buffer[]): Promise<Signed[]> {
    if (payloads.some(asHead)) throw new AirlockError('invalid_document', "A batch's head cannot be a receipt");
    const { shareSignatures } = this.#options;
    const step = shareSignatures ? MAX_TREE_SIZE : SIGNATURES_IN_FLIGHT;
    const signed: Signed[] = [];
    for (let start = 0; start < payloads.length; start += step) {
      const group = payloads.slice(start, start + step);
      const done = shareSignatures && group.length > 1 ? this.#signTogether(group) : this.#signEach(group);
      for (const receipt of await done) signed.push(receipt);
    }
    return signed;
  }

  #signEach(payloads: readonly Buffer[]): Promise<Signed[]> {
    return Promise.all(
      payloads.map(async (payload) => ({ payload, bundle: await signBlob(payload, this.#signer, this.#options) })),
    );
  }

  async #signTogether(payloads: readonly Buffer[]): Promise<Signed[]> {
    const tree = buildTree(payloads);
    const payload = HeadDocument.write(
      HeadDocument.check({
        schema_version: HEAD_VERSION,
        stage: this.#stage,
        key_id: keyId(this.#signer.publicKey),
        tree_size: payloads.length,
        root_sha256: tree.rootSha256,
      }),
    );
    const head = { sha256: sha256(payload), payload, bundle: await signBlob(payload, this.#signer, this.#options) };
    const signed: Signed[] = [];
    for (const bundle of tree.proofs(head.sha256))
      signed.push({ payload: payloads[signed.length] as Buffer, bundle, head });
    return signed;
  }
}

/** Strings, because a small Buffer would keep its whole pool alive, and so that no caller can change them. */
interface VerifiedHead {
  readonly payload: string;
  readonly bundle: string;
  readonly keyId: string;
  readonly treeSize: number;
  readonly rootSha256: string;
}

const MAX_CACHED_HEAD_BYTES = 2 * 1024 * 1024;
const NO_ANCHOR = -1;

const payloadOf = ({ payload }: Signed): Buffer => payload;
const bundleOf = ({ bundle }: Signed): Buffer => bundle;

export class ReceiptVerifier {
  readonly #stage: string;
  readonly #keyring: Keyring;
  readonly #heads = new LRUCache<string, VerifiedHead>({
    maxSize: MAX_CACHED_HEAD_BYTES,
    sizeCalculation: ({ payload, bundle }) => payload.length + bundle.length,
  });

  constructor(stage: string, keyring: Keyring) {
    this.#stage = stage;
    this.#keyring = keyring;
  }

  /** Whether this stage signed each receipt. No receipt's answer depends on the others. */
  verify(signed: readonly Signed[]): boolean[] {
    const anchors: Buffer[] = [];
    const anchorOf = this.#findAnchors(signed, anchors);
    if (anchors.length > 0) checkProofs(signed.map(payloadOf), signed.map(bundleOf), anchors, anchorOf);
    const verdicts: boolean[] = [];
    for (const { payload, bundle } of signed) {
      const isProved = anchorOf[verdicts.length] !== NO_ANCHOR;
      const isSigned = isProved || (!isProof(bundle) && verifyBlob(payload, bundle, this.#keyring) !== undefined);
      verdicts.push(isSigned && asHead(payload) === undefined);
    }
    return verdicts;
  }

  /** Adds an anchor for each good head, and tells which anchor is each receipt's. */
  #findAnchors(signed: readonly Signed[], anchors: Buffer[]): Int32Array {
    const anchorOf = new Int32Array(signed.length).fill(NO_ANCHOR);
    const seen = new Map<string, { head: SignedHead; anchor: number }>();
    for (let index = 0; index < signed.length; index++) {
      const head = signed[index]?.head;
      if (!head) continue;
      let entry = seen.get(head.sha256);
      if (entry === undefined || !isSameHead(entry.head, head)) {
        const good = this.#verifyHead(head);
        const anchor = good ? anchors.push(anchorFor(head.sha256, good.treeSize, good.rootSha256)) - 1 : NO_ANCHOR;
        entry = { head, anchor };
        seen.set(head.sha256, entry);
      }
      anchorOf[index] = entry.anchor;
    }
    return anchorOf;
  }

  #verifyHead(signed: SignedHead): VerifiedHead | undefined {
    const payload = signed.payload.toString('latin1');
    const bundle = signed.bundle.toString('latin1');
    const cached = this.#heads.get(signed.sha256);
    if (cached?.payload === payload && cached.bundle === bundle) {
      return this.#keyring.trusts(cached.keyId) ? cached : undefined;
    }
    const head = asHead(signed.payload);
    if (head?.stage !== this.#stage || sha256(signed.payload) !== signed.sha256) return undefined;
    if (verifyBlob(signed.payload, signed.bundle, this.#keyring) !== head.key_id) return undefined;
    const verified = { payload, bundle, keyId: head.key_id, treeSize: head.tree_size, rootSha256: head.root_sha256 };
    this.#heads.set(signed.sha256, verified);
    return verified;
  }
}

function isSameHead(one: SignedHead, other: SignedHead): boolean {
  return one === other || (one.payload.equals(other.payload) && one.bundle.equals(other.bundle));
}
