// RFC 9162, section 2.1, in its own recursive terms: slow and obvious.
import { createHash } from 'node:crypto';

const hash = (...parts: Buffer[]) => createHash('sha256').update(Buffer.concat(parts)).digest();

function split(size: number): number {
  let half = 1;
  while (half * 2 < size) half *= 2;
  return half;
}

export function treeHash(leaves: Buffer[]): Buffer {
  if (leaves.length === 1) return hash(Buffer.of(0), leaves[0]!);
  const half = split(leaves.length);
  return hash(Buffer.of(1), treeHash(leaves.slice(0, half)), treeHash(leaves.slice(half)));
}

export function inclusionPath(position: number, leaves: Buffer[]): Buffer[] {
  if (leaves.length === 1) return [];
  const half = split(leaves.length);
  return position < half
    ? [...inclusionPath(position, leaves.slice(0, half)), treeHash(leaves.slice(half))]
    : [...inclusionPath(position - half, leaves.slice(half)), treeHash(leaves.slice(0, half))];
}
