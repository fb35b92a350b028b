import { randomInt } from 'node:crypto';
import { BOOLEAN, DerCursor, INTEGER, isTimeTag, OBJECT_IDENTIFIER, OCTET_STRING, SEQUENCE } from './der.js';

// The three bytes of the object identifiers 2.5.29.21, 2.5.29.24 and 2.5.29.29.
const REASON_CODE = 0x551d15;
const INVALIDITY_DATE = 0x551d18;
const CERTIFICATE_ISSUER = 0x551d1d;

/** The serial numbers of a CRL, as a hash table of offsets into its DER: 8 to 16 bytes an entry, and no objects. */
export class CrlEntries {
  readonly count: number;
  /** An entry names another issuer, which makes the CRL indirect. */
  indirect = false;
  unknownCritical = false;
  readonly #der: Buffer;
  readonly #slots: Uint32Array;
  // Unknown to whoever chooses serial numbers, so that they cannot make them collide.
  readonly #seed: number = randomInt(2 ** 31);

  /** `der` is the revokedCertificates sequence. Throws unless every entry is strict DER. */
  constructor(der: Buffer) {
    this.#der = der;
    const cursor = new DerCursor(der);
    const end = cursor.enter(SEQUENCE, der.length);
    const first = cursor.at;
    let count = 0;
    for (; cursor.at < end; count++) cursor.at = cursor.enter(SEQUENCE, end);
    this.count = count;
    this.#slots = new Uint32Array(2 ** Math.ceil(Math.log2(2 * count + 1)));
    for (cursor.at = first; cursor.at < end; ) this.#addEntry(cursor, cursor.enter(SEQUENCE, end));
  }

  /** `serial` is the content of a DER INTEGER. */
  has(serial: Buffer): boolean {
    return this.#slots[this.#find(serial, 0, serial.length)] !== 0;
  }

  #addEntry(cursor: DerCursor, end: number): void {
    const serialElement = cursor.at;
    const serialEnd = cursor.enterInteger(end);
    this.#slots[this.#find(this.#der, cursor.at, serialEnd)] = serialElement;
    cursor.at = serialEnd;
    const timeTag = cursor.peek(end);
    if (!isTimeTag(timeTag)) cursor.fail();
    cursor.at = cursor.enter(timeTag, end);
    if (cursor.at === end) return;
    if (cursor.enter(SEQUENCE, end) !== end) cursor.fail();
    while (cursor.at < end) this.#readExtension(cursor, cursor.enter(SEQUENCE, end));
  }

  #readExtension(cursor: DerCursor, end: number): void {
    const idEnd = cursor.enter(OBJECT_IDENTIFIER, end);
    const id = idEnd - cursor.at === 3 ? this.#der.readUIntBE(cursor.at, 3) : 0;
    cursor.at = idEnd;
    if (id === CERTIFICATE_ISSUER) this.indirect = true;
    if (cursor.peek(end) === BOOLEAN) {
      if (cursor.enter(BOOLEAN, end) !== cursor.at + 1) cursor.fail();
      const critical = this.#der[cursor.at++] !== 0;
      if (critical && id !== REASON_CODE && id !== INVALIDITY_DATE) this.unknownCritical = true;
    }
    cursor.at = cursor.enter(OCTET_STRING, end);
    cursor.expectEnd(end);
  }

  /** The slot that holds this serial, or the empty one where it belongs. No serial is at offset 0. */
  #find(bytes: Buffer, start: number, end: number): number {
    let hash = this.#seed;
    for (let at = start; at < end; at++) {
      hash = Math.imul(hash ^ (bytes[at] as number), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    const mask = this.#slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const element = this.#slots[slot] as number;
      if (element === 0 || this.#holds(element, bytes, start, end)) return slot;
    }
  }

  #holds(element: number, bytes: Buffer, start: number, end: number): boolean {
    const cursor = new DerCursor(this.#der, element);
    const storedEnd = cursor.enter(INTEGER, this.#der.length);
    if (storedEnd - cursor.at !== end - start) return false;
    for (let back = 1; back <= end - start; back++) if (this.#der[storedEnd - back] !== bytes[end - back]) return false;
    return true;
  }
}
