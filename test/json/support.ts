import fc from 'fast-check';
import { forceKernel, supportedKernels } from '../../lib/json/addon.js';
import { AirlockError } from '../../lib/json/error.js';

export const bytesOf = (text: string): Buffer => Buffer.from(text);

/** The size of the parser's window: tokens that straddle a multiple of it take the resuming path. */
export const WINDOW = 16 * 1024;

export const runs = (numRuns: number) => ({ seed: 8785, numRuns });

export function errorOf(call: () => unknown): AirlockError {
  try {
    call();
  } catch (error) {
    if (error instanceof AirlockError) return error;
    throw error;
  }
  throw new Error('Expected a refusal.');
}

/** A result or a refusal, in a form that can be compared. */
export function outcomeOf<Result>(call: () => Result) {
  try {
    return { result: call() };
  } catch (error) {
    if (!(error instanceof AirlockError)) throw error;
    return { code: error.code, offset: error.offset, path: error.path, message: error.message };
  }
}

/** The result under each kernel that this CPU runs. It ends on the fastest. */
export const underEachKernel = <Result>(call: () => Result): Result[] =>
  supportedKernels().map((kernel) => {
    forceKernel(kernel);
    return call();
  });

/** Characters at the edges of UTF-8's sizes, of UTF-16's order and of what must be escaped. */
const edgeCharacter = fc.constantFrom(
  ...'ab"\\/\0\b\n\x1f \x7f\x80\u07ff\u0800\u2028\ud7ff\ue000\ufeff\uffff\u{10000}\u{1f600}\u{10ffff}',
);

export const text = fc.oneof(
  fc.string(),
  fc.string({ unit: 'binary' }),
  fc.string({ unit: edgeCharacter }),
  fc.string({ unit: edgeCharacter, minLength: 40, maxLength: 400 }),
);

const key = fc.oneof(
  text,
  fc.constantFrom('__proto__', 'constructor', 'toJSON', '0', '10', '9'),
  fc.tuple(fc.nat(20), fc.string({ unit: edgeCharacter, maxLength: 2 })).map(([size, end]) => 'k'.repeat(size) + end),
);

/** Integers past 2^53 have tests of their own. */
const number = fc.oneof(
  fc.maxSafeInteger(),
  fc.integer().map((cents) => cents / 100),
  fc
    .double({ noNaN: true, noDefaultInfinity: true })
    .filter((value) => Math.abs(value) < 2 ** 53 || Math.abs(value) >= 1e21),
);

export const jsonValue = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(text, number, fc.constantFrom(true, false, null)),
    fc.array(tie('value'), { maxLength: 6 }),
    fc.array(fc.tuple(key, tie('value')), { maxLength: 8 }).map(Object.fromEntries),
  ),
})).value;

/** JSON text, with whitespace, escapes and number forms chosen at random. */
export const jsonText = fc.tuple(jsonValue, fc.infiniteStream(fc.noBias(fc.nat(15)))).map(([root, choices]) => {
  const choose = (): number => choices.next().value;
  const space = (): string => [' ', '\r\n\t', ' '.repeat(70)][choose()] ?? '';
  const escapeUnits = (character: string): string =>
    character.replace(/./gs, (unit) => {
      const hex = unit.charCodeAt(0).toString(16).padStart(4, '0');
      return `\\u${choose() < 8 ? hex : hex.toUpperCase()}`;
    });
  const spellCharacter = (character: string): string => {
    if (choose() < 2) return escapeUnits(character);
    return character === '/' && choose() < 8 ? '\\/' : JSON.stringify(character).slice(1, -1);
  };
  const spellBare = (value: unknown): string => {
    if (typeof value === 'string') return `"${[...value].map(spellCharacter).join('')}"`;
    if (typeof value === 'number' && choose() < 4) return value.toExponential(16 + choose()).toUpperCase();
    if (typeof value !== 'object' || value === null) return JSON.stringify(value);
    if (Array.isArray(value)) return `[${value.map(spell).join(',')}${space()}]`;
    return `{${Object.entries(value).map(([name, member]) => `${spell(name)}:${spell(member)}`)}${space()}}`;
  };
  const spell = (value: unknown): string => space() + spellBare(value) + space();
  return spell(root);
});

const edit = fc.record({
  place: fc.nat(),
  removed: fc.nat(2),
  added: fc.array(fc.oneof(fc.nat(255), fc.constantFrom(...bytesOf('"\\{}[],:-.e0u'))), { maxLength: 2 }),
});

/** Valid documents, and documents a few edits away from valid. */
export const anyDocument = fc.tuple(jsonText, fc.array(edit, { maxLength: 2 })).map(([source, edits]) =>
  edits.reduce((bytes, { place, removed, added }) => {
    const at = place % (bytes.length + 1);
    return Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);
  }, bytesOf(source)),
);

export function* chunksOf(bytes: Uint8Array, sizes: readonly number[]): Generator<Uint8Array> {
  for (let at = 0, turn = 0; at < bytes.length; turn++) {
    const size = sizes[turn % sizes.length]!;
    yield bytes.subarray(at, at + size);
    at += size;
  }
}
