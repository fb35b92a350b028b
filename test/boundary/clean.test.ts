import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Sanitizer } from '../../lib/boundary/sanitizer.js';
import { seal } from '../../lib/boundary/seal.js';
import { activeKernel, forceKernel, supportedKernels } from '../../lib/json/addon.js';
import { parse } from '../../lib/json/index.js';
import { awkwardText, INVISIBLES } from './support.js';

const cleaner = new Sanitizer({ kinds: [] });
const clean = (text: string) => cleaner.text(text, 'acme').text;
const tags = (text: string) => [...text].map((letter) => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join('');

test('between Latin letters, controls and default-ignorable characters go, and every other character stays', () => {
  const wrong: string[] = [];
  for (let code = 0; code <= 0x10ffff; code++) {
    if (code >= 0xd800 && code <= 0xdfff) continue;
    if (code === 0x20000) code = 0xe0000;
    if (code === 0xe1001) break;
    const character = String.fromCodePoint(code);
    // Annotation marks are not default-ignorable, but nothing shows them either.
    if (/[\ufff9-\ufffb]/.test(character)) continue;
    let expected = /(?![\t\n\r])[\p{Cc}\p{Default_Ignorable_Code_Point}]/u.test(character) ? '' : character;
    if (/[\v\f\u0085\u2028\u2029]/.test(character)) expected = '\n';
    if (clean(`a${character}b`) !== `a${expected}b`) wrong.push(code.toString(16));
  }
  expect(wrong).toEqual([]);
});

test('an invisible character is found at any place in a block', () => {
  for (const invisible of INVISIBLES) {
    for (let before = 0; before < 130; before++) expect(clean('x'.repeat(before) + invisible)).toBe('x'.repeat(before));
  }
});

test.each([
  ['Persian', 'می\u200cخواهم'],
  ['Sinhala', 'ශ්\u200dරී'],
  ['Thai', 'สวัสดี\u200bครับ'],
  ['Hebrew', 'שלום\u200f!'],
  ['Mongolian', 'ᠠ\u180bᠡ'],
  ['a Japanese name', '葛\u{e0100}城'],
  ['emoji', '👨\u200d👩\u200d👧 👩🏽\u200d💻 ❤\ufe0f\u200d🔥 #\ufe0f\u20e3 ☺\ufe0e'],
  ['the flag of Wales', `🏴${tags('gbwls\x7f')}`],
  ['what normalising would change', '10⁶ ﬁ ½ １４ e\u0301 \u00a0 …'],
])('the spelling of %s is kept', (_, text) => {
  expect(clean(text)).toBe(text);
});

test('invisible characters cannot be stacked on one that may have them', () => {
  expect(clean(`❤${'\ufe0f'.repeat(9)}`)).toBe('❤\ufe0f');
  expect(clean(`م${'\u200c\u200d'.repeat(9)}ی`)).toBe('م\u200cی');
  expect(clean(`😀${'\u{e0151}\u{e0162}'}`)).toBe('😀');
  expect(clean(`🏴${tags('obey\x7f')}`)).toBe('🏴');
  expect(clean(`🏴${tags('gbwls\x7fobey')}`)).toBe(`🏴${tags('gbwls\x7f')}`);
});

test('a lone surrogate never gets through', () => {
  expect(clean('a\ud800b')).toBe('a\ufffdb');
  expect(clean('a\ud800b\0')).toBe('a\ufffdb');
});

test('cleaned text is clean', () => {
  fc.assert(
    fc.property(awkwardText, (text) => clean(clean(text)) === clean(text)),
    { seed: 1, numRuns: 3000 },
  );
});

test('cleaned and redacted keys never collide', () => {
  const sanitizer = new Sanitizer();
  const key = fc
    .array(fc.constantFrom('a', '\u200b', '\0', ' {key 0}', ' {key 1}', ' {key ', '1}', 'A@b.co', 'a@b.co'), {
      maxLength: 3,
    })
    .map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(fc.uniqueArray(key, { maxLength: 12 }), (keys) => {
      const { text } = sanitizer.json(Object.fromEntries(keys.map((name, index) => [name, index])), 'acme');
      expect(Object.values(parse(Buffer.from(text)) as object)).toEqual(keys.map((_, index) => index));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a key that cleaning changed cannot pass for the real one', () => {
  expect(cleaner.json({ 'to\u200btal': 1, total: 2 }, 'acme').text).toBe('{"total {key 0}":1,"total":2}');
});

test('a string is sanitized alike by itself and inside JSON', () => {
  const sanitizer = new Sanitizer();
  fc.assert(
    fc.property(awkwardText, (text) => {
      const alone = sanitizer.text(text, 'acme');
      expect(sanitizer.json([text], 'acme')).toEqual({ ...alone, text: JSON.stringify([alone.text]) });
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test('the kernels agree', () => {
  const sanitizer = new Sanitizer();
  const texts = fc.sample(awkwardText, { seed: 1, numRuns: 3000 });
  const usual = activeKernel();
  try {
    const [first, ...others] = supportedKernels().map((kernel) => {
      forceKernel(kernel);
      return texts.map((text) => seal(sanitizer.json([text], 'acme').text, { peer: 'booker', codes: [] }));
    });
    for (const other of others) expect(other).toEqual(first);
  } finally {
    forceKernel(usual);
  }
});

test('an invisible character is not kept for the sake of an invisible neighbour', () => {
  expect(clean('ย\u200b\u17b4 x')).toBe('ย x');
  expect(clean('a\u200e\u061c b')).toBe('a b');
});
