import { randomUUID } from 'node:crypto';
import { sha256 } from '../json/index.js';

/** Version 7 UUIDs for one batch. They sort by time and then by place, which keeps inserts at the end of each index. */
export function recordIds(now: number): (place: number) => string {
  const time = now.toString(16).padStart(12, '0');
  const prefix = `${time.slice(0, 8)}-${time.slice(8)}-`;
  return (place) => prefix + (0x7000 | (place & 0xfff)).toString(16) + randomUUID().slice(18);
}

/** 128 bits that stand for these names, none of which can hold a line feed. PostgreSQL takes them as a uuid. */
export function keyOf(...names: readonly string[]): string {
  return sha256(Buffer.from(names.join('\n'))).slice(0, 32);
}
