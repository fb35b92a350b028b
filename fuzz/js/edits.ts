// Small changes to valid input, which reach much further into a reader than random input does.
import { createPrivateKey, type KeyObject } from 'node:crypto';
import fc from 'fast-check';

/** `fc.nat` favours its ends, and a place should be any place. */
const place = fc.noBias(fc.nat());
const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 2, 0x30, 0x7f, 0x80, 0x81, 0x82, 0x84, 0xff));

type ByteEdit = [kind: 'flip' | 'set' | 'insert' | 'drop' | 'cut', place: number, byte: number];

export const byteEdits: fc.Arbitrary<ByteEdit[]> = fc.array(
  fc.tuple(fc.constantFrom('flip', 'flip', 'set', 'set', 'insert', 'drop', 'cut'), place, byte),
  { maxLength: 2 },
);

export function editBytes(original: Uint8Array, edits: readonly ByteEdit[]): Buffer {
  const bytes = [...original];
  for (const [kind, where, value] of edits) {
    const at = where % (bytes.length + 1);
    if (kind === 'flip') bytes[at] = (bytes[at] ?? 0) ^ (1 << (value % 8));
    else if (kind === 'set') bytes[at] = value;
    else if (kind === 'insert') bytes.splice(at, 0, value);
    else bytes.splice(at, kind === 'drop' ? 1 : bytes.length);
  }
  return Buffer.from(bytes);
}

type ValueEdit = [kind: 'add' | 'replace' | 'drop' | 'rename' | 'copy', place: number, key: string, value: unknown];

export function valueEdits(key: fc.Arbitrary<string>, value: fc.Arbitrary<unknown>): fc.Arbitrary<ValueEdit[]> {
  const kind = fc.constantFrom('add', 'replace', 'drop', 'rename', 'copy');
  return fc.array(fc.tuple(kind, place, key, value), { maxLength: 3 });
}

type Member = [holder: Record<string, unknown>, key: string];

function membersOf(value: unknown): Member[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => [[value, key] as Member, ...membersOf(member)]);
}

/** The JSON text of the value after the edits. */
export function editValue(original: unknown, edits: readonly ValueEdit[]): Buffer {
  const root = structuredClone(original);
  for (const [kind, where, newKey, value] of edits) {
    const members = membersOf(root);
    const [holder, key] = members[where % members.length] ?? [{}, ''];
    if (kind === 'replace') holder[key] = structuredClone(value);
    else if (kind !== 'drop') holder[newKey] = structuredClone(kind === 'add' ? value : holder[key]);
    if (kind === 'drop' || kind === 'rename') delete holder[key];
  }
  return Buffer.from(JSON.stringify(root));
}

/** Ed25519 signs without randomness, so one seed gives the same bytes in every run. */
export function fixedKey(fill: number): KeyObject {
  const key = Buffer.concat([Buffer.from('302e020100300506032b657004220420', 'hex'), Buffer.alloc(32, fill)]);
  return createPrivateKey({ key, format: 'der', type: 'pkcs8' });
}
