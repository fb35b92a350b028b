// A proof is a tag (4 bytes), its head's SHA-256 (32), the tree's size (4), the leaf's position (4), and then the
// RFC 9162 inclusion path. Numbers are big-endian. The first three fields are its label, the same across one tree.
import { addon } from '../json/addon.js';

interface MerkleNative {
  /** Gives the root, then each leaf's proof with its label left blank. Fills `ends` with where each proof ends. */
  merkleProve(leaves: readonly Uint8Array[], ends: Int32Array): Buffer;
  /** Leaf i is checked against anchor `anchorOf[i]`, which is set to -1 if it fails. */
  merkleVerify(
    leaves: readonly Uint8Array[],
    proofs: readonly Uint8Array[],
    anchors: Buffer,
    anchorOf: Int32Array,
  ): void;
}

// No JSON text starts with this byte, so a proof and a cosign bundle cannot be confused.
const TAG = 0xa1_4d_50_01;
const HASH_BYTES = 32;
const DIGEST_START = 4;
const SIZE_START = 36;
const LABEL_BYTES = 40;
const PATH_START = 44;

function labelOf(headSha256: string, treeSize: number): Buffer {
  const label = Buffer.allocUnsafe(LABEL_BYTES).fill(0);
  label.writeUInt32BE(TAG, 0);
  label.write(headSha256, DIGEST_START, HASH_BYTES, 'hex');
  label.writeUInt32BE(treeSize, SIZE_START);
  return label;
}

/** The digest of the head that a proof names, or undefined if these bytes are not a proof. */
export function headDigestOf(bundle: Buffer): string | undefined {
  return isProof(bundle) ? bundle.toString('hex', DIGEST_START, SIZE_START) : undefined;
}

export function isProof(bundle: Buffer): boolean {
  return bundle.length >= PATH_START && bundle.readUInt32BE(0) === TAG;
}

export interface Tree {
  readonly rootSha256: string;
  /** One proof for each leaf. They name the head, which can only be written once the root is known. */
  proofs(headSha256: string): Buffer[];
}

export function buildTree(leaves: readonly Uint8Array[]): Tree {
  const ends = new Int32Array(leaves.length);
  const built = addon<MerkleNative>().merkleProve(leaves, ends);
  return {
    rootSha256: built.toString('hex', 0, HASH_BYTES),
    proofs(headSha256: string): Buffer[] {
      const label = labelOf(headSha256, ends.length);
      const proofs: Buffer[] = [];
      let start = HASH_BYTES;
      for (const end of ends) {
        built.set(label, start);
        proofs.push(built.subarray(start, end));
        start = end;
      }
      return proofs;
    },
  };
}

/** What the proofs of one verified head must agree with: their label, then the root. */
export function anchorFor(headSha256: string, treeSize: number, rootSha256: string): Buffer {
  return Buffer.concat([labelOf(headSha256, treeSize), Buffer.from(rootSha256, 'hex')]);
}

/** Checks each leaf's proof against `anchors[anchorOf[i]]`, and sets `anchorOf[i]` to -1 if it fails. */
export function checkProofs(
  leaves: readonly Uint8Array[],
  proofs: readonly Uint8Array[],
  anchors: readonly Buffer[],
  anchorOf: Int32Array,
): void {
  addon<MerkleNative>().merkleVerify(leaves, proofs, Buffer.concat(anchors), anchorOf);
}
