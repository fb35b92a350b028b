import { randomUUID } from 'node:crypto';
import { sha256 } from '../json/index.js';

/** The time, as a version 7 UUID begins. */
export function recordIdPrefix(now: number): string {
  const time = now.toString(16).padStart(12, '0');
  return `${time.slice(0, 8)}-${time.slice(8)}-`;
}

/** Ids sort by time and then by place in their batch, which keeps inserts at the end of each index. */
export function recordId(prefix: string, place: number): string {
  return prefix + (0x7000 | (place & 0xfff)).toString(16) + randomUUID().slice(18);
}

/** 128 bits that stand for these names, none of which can hold a line feed. PostgreSQL takes them as a uuid. */
export function keyOf(...names: readonly string[]): string {
  return sha256(Buffer.from(names.join('\n'))).slice(0, 32);
}
