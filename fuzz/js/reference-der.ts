// DER the slow and obvious way: bytes are strict if writing what was read gives them back.

export interface Element {
  readonly tag: number;
  readonly content: Buffer;
}

export function write(tag: number, ...parts: readonly (Uint8Array | string)[]): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const digits: number[] = [];
  for (let left = content.length; left > 0; left >>= 8) digits.unshift(left & 0xff);
  const length = content.length < 0x80 ? [content.length] : [0x80 + digits.length, ...digits];
  return Buffer.concat([Buffer.of(tag, ...length), content]);
}

export function readFirst(bytes: Buffer): (Element & { readonly size: number }) | undefined {
  const [tag = 0, first = 0] = bytes;
  const start = first < 0x80 ? 2 : 2 + first - 0x80;
  const length = first < 0x80 ? first : bytes.subarray(2, start).reduce((sum, digit) => sum * 256 + digit, 0);
  const content = bytes.subarray(start, start + length);
  const size = start + length;
  return size <= bytes.length && write(tag, content).equals(bytes.subarray(0, size))
    ? { tag, content, size }
    : undefined;
}

/** Throws unless the bytes are whole elements, whose tags in hexadecimal match the pattern. */
export function readAll(bytes: Buffer, tags: RegExp): Element[] {
  const elements: Element[] = [];
  for (let rest = bytes; rest.length > 0; ) {
    const element = readFirst(rest);
    if (element === undefined) throw new Error('Not DER');
    elements.push(element);
    rest = rest.subarray(element.size);
  }
  if (!tags.test(Buffer.from(elements.map(({ tag }) => tag)).toString('hex'))) throw new Error('Another structure');
  return elements;
}

/** The serial numbers in the content of a CRL's list, and what its entries' extensions say. Throws if it is malformed. */
export function readEntries(list: Buffer): { serials: Buffer[]; indirect: boolean; unknownCritical: boolean } {
  const found = { serials: [] as Buffer[], indirect: false, unknownCritical: false };
  for (const entry of readAll(list, /^(30)*$/)) {
    const [{ content: serial }, , extensions] = readAll(entry.content, /^021[78](30)?$/) as [
      Element,
      Element,
      Element?,
    ];
    if (/^($|00[0-7]|ff[89a-f])/.test(serial.toString('hex'))) throw new Error('A padded integer');
    found.serials.push(serial);
    for (const extension of extensions ? readAll(extensions.content, /^(30)*$/) : []) {
      const fields = readAll(extension.content, /^06(01)?04$/).map(({ content }) => content.toString('hex'));
      const [id, critical] = fields.length === 3 ? fields : [fields[0], '00'];
      if (critical?.length !== 2) throw new Error('A long boolean');
      found.indirect ||= id === '551d1d';
      found.unknownCritical ||= critical !== '00' && id !== '551d15' && id !== '551d18';
    }
  }
  return found;
}
