import { parseTime } from '../../evidence/time.js';
import { AirlockError } from '../../json/error.js';

export const BOOLEAN = 0x01;
export const INTEGER = 0x02;
export const BIT_STRING = 0x03;
export const OCTET_STRING = 0x04;
export const OBJECT_IDENTIFIER = 0x06;
const UTC_TIME = 0x17;
const GENERALIZED_TIME = 0x18;
export const SEQUENCE = 0x30;
export const EXPLICIT_0 = 0xa0;

const LONG_FORM = 0x80;
const MAX_LENGTH_BYTES = 4;
const TIME = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)Z$/;

/** A cursor over strict DER. It allocates nothing per element, which is what a CRL of a million entries needs. */
export class DerCursor {
  readonly bytes: Buffer;
  at: number;

  constructor(bytes: Buffer, at = 0) {
    this.bytes = bytes;
    this.at = at;
  }

  /** The tag of the next element before `limit`, or -1. */
  peek(limit: number): number {
    return this.at < limit ? (this.bytes[this.at] as number) : -1;
  }

  /** Moves to the content of the next element, which must have this tag and fit in `limit`. Returns its end. */
  enter(tag: number, limit: number): number {
    const { bytes } = this;
    let at = this.at;
    if (at + 2 > limit || bytes[at] !== tag) this.fail();
    let length = bytes[at + 1] as number;
    at += 2;
    if (length >= LONG_FORM) {
      const count = length - LONG_FORM;
      if (count === 0 || count > MAX_LENGTH_BYTES || at + count > limit || bytes[at] === 0) this.fail();
      length = bytes.readUIntBE(at, count);
      if (length < LONG_FORM) this.fail();
      at += count;
    }
    if (at + length > limit) this.fail();
    this.at = at;
    return at + length;
  }

  /** As `enter`, and refuses padding, with which one number could have two spellings. */
  enterInteger(limit: number): number {
    const end = this.enter(INTEGER, limit);
    if (end === this.at) this.fail();
    if (end - this.at > 1) {
      const leadingNineBits = (((this.bytes[this.at] as number) << 8) | (this.bytes[this.at + 1] as number)) >> 7;
      if (leadingNineBits === 0 || leadingNineBits === 0x1ff) this.fail();
    }
    return end;
  }

  /** Steps over the next element and returns it whole, header included. */
  take(tag: number, limit: number): Buffer {
    const start = this.at;
    this.at = this.enter(tag, limit);
    return this.bytes.subarray(start, this.at);
  }

  /** Epoch milliseconds, of a time in RFC 5280's two forms. The ASN.1 library would read month 99 as years later. */
  takeTime(limit: number): number {
    const tag = this.peek(limit) === UTC_TIME ? UTC_TIME : GENERALIZED_TIME;
    const end = this.enter(tag, limit);
    const written = this.bytes.toString('latin1', this.at, end);
    const text = tag === UTC_TIME ? (written < '50' ? '20' : '19') + written : written;
    if (!TIME.test(text)) this.fail();
    this.at = end;
    return parseTime(text.replace(TIME, '$1-$2-$3T$4:$5:$6Z'));
  }

  expectEnd(end: number): void {
    if (this.at !== end) this.fail();
  }

  fail(): never {
    throw new AirlockError('invalid_der', `Not strict DER at byte ${this.at}.`, { offset: this.at });
  }
}

export function isTimeTag(tag: number): boolean {
  return tag === UTC_TIME || tag === GENERALIZED_TIME;
}

/** The DER of each PEM block with this label, whatever surrounds it. Input that is DER already comes back as a copy. */
export function derBlocks(input: Uint8Array | string, label: string): Buffer[] {
  const bytes = Buffer.from(input);
  // The second byte of any certificate or CRL is a length. In text that starts with "0" it is a character.
  if (bytes[0] === SEQUENCE && (bytes[1] ?? 0) >= LONG_FORM) return [bytes];
  const [begin, end] = [`-----BEGIN ${label}-----`, `-----END ${label}-----`];
  const blocks: Buffer[] = [];
  for (let at = bytes.indexOf(begin); at !== -1; at = bytes.indexOf(begin, at)) {
    const stop = bytes.indexOf(end, at);
    if (stop === -1) throw new AirlockError('invalid_der', 'A PEM block has no END line.');
    blocks.push(Buffer.from(bytes.toString('latin1', at + begin.length, stop), 'base64'));
    at = stop;
  }
  return blocks;
}
