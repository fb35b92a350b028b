import { readdirSync, readFileSync } from 'node:fs';
import { hasSharedData, sharedPath } from '../../test/support/shared-data.js';

export interface Input {
  readonly name: string;
  readonly bytes: Buffer;
}

/** Ordinary A2A messages, smallest first: those in ../shared/data/messages, or without that folder generated ones. */
export function messageInputs(): Input[] {
  if (!hasSharedData) return generatedMessages();
  return readdirSync(sharedPath('messages'))
    .filter((name) => name.endsWith('.json'))
    .map((name) => ({ name: name.replace('.json', ''), bytes: readFileSync(sharedPath('messages', name)) }))
    .sort((left, right) => left.bytes.length - right.bytes.length);
}

/** Generated documents that each lean on one part of a JSON implementation. */
export function shapeInputs(): Input[] {
  const make = new Generator();
  const records = times(800, () => make.record());
  const escapeAll = (text: string): string =>
    text.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const nest = (depth: number): unknown => (depth === 0 ? make.words(8) : { z: nest(depth - 1), a: depth });
  const wide = (size: number): unknown =>
    Object.fromEntries(times(size, (index) => [`user_${make.id()}${index}`, index]));
  return Object.entries({
    tiny: '{"jsonrpc":"2.0","id":7,"method":"GetTask","params":{"id":"task-1"}}',
    records: JSON.stringify(records),
    indented: JSON.stringify(records, null, 2),
    'one long string': JSON.stringify({ text: make.words(20_000) }),
    'JSON in a string': JSON.stringify({ text: JSON.stringify(records) }),
    CJK: JSON.stringify(times(300, () => make.characters(0x4e00, 2000, 120))),
    'CJK, escaped': escapeAll(JSON.stringify(times(200, () => make.characters(0x4e00, 2000, 120)))),
    emoji: JSON.stringify(times(1500, () => `${make.words(8)} ${make.characters(0x1f600, 64, 6)}`)),
    integers: JSON.stringify(times(20_000, () => make.below(10 ** (1 + make.below(9))))),
    floats: JSON.stringify(times(8000, () => (make.fraction() - 0.5) * 360)),
    wide: JSON.stringify(wide(20_000)),
    deep: JSON.stringify(times(40, () => nest(200))),
  }).map(([name, text]) => ({ name, bytes: Buffer.from(text) }));
}

function generatedMessages(): Input[] {
  const make = new Generator();
  const data = (count: number): unknown => ({ data: { items: times(count, () => make.record()) } });
  return Object.entries({
    'generated-1k': [{ text: make.words(70) }, data(2)],
    'generated-mixed': [...times(8, () => ({ text: make.words(150) })), data(45)],
    'generated-prose': times(32, () => ({ text: times(8, () => make.words(80)).join('\n\n') })),
    'generated-multilingual': times(90, () => ({
      text: `${make.characters(0x430, 32, 300)} ${make.characters(0x4e00, 2000, 250)}`,
    })),
    'generated-records': [data(2800)],
  }).map(([name, parts]) => ({
    name,
    bytes: Buffer.from(JSON.stringify({ messageId: make.id(), role: 'ROLE_AGENT', contextId: make.id(), parts })),
  }));
}

function times<Item>(count: number, make: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

const WORDS = `the a of and to in for with on at order flight fare seat price delivery warehouse invoice morning evening
  arrives leaves includes costs remains confirmed refundable available limited second weekly London Sydney Friday`.split(
  /\s+/,
);

/** Seeded, so that every run times the same bytes. */
class Generator {
  #state = 1;

  below(limit: number): number {
    this.#state = (this.#state * 48_271) % 0x7fffffff;
    return this.#state % limit;
  }

  fraction(): number {
    return (this.below(2 ** 26) + this.below(2 ** 27) / 2 ** 27) / 2 ** 26;
  }

  id(): string {
    return this.below(2 ** 30).toString(36);
  }

  words(count: number): string {
    return times(count, () => WORDS[this.below(WORDS.length)]).join(' ');
  }

  characters(first: number, variety: number, count: number): string {
    return String.fromCodePoint(...times(count, () => first + this.below(variety)));
  }

  record(): unknown {
    return {
      sku: this.id(),
      name: this.words(4),
      price: { currency: 'EUR', amount: this.below(100_000) / 100 },
      inStock: this.below(4) > 0,
      tags: times(this.below(4), () => this.words(1)),
      updatedAt: 1_700_000_000_000 + this.below(2 ** 30),
      note: null,
    };
  }
}
