// Where the native fuzzers start: a few documents, the shipped corpus, and the screen's own words as a dictionary.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { craftedInputs } from '../bench/support/crafted.js';
import { stringify } from '../lib/json/stringify.js';
import { PEER_CORPUS } from '../lib/testing/corpus.js';

const keysOf = (count: number, prefix: string): string =>
  `{${Array.from({ length: count }, (_, index) => `"${prefix}${(index * 37) % count}":0`)}}`;

const DOCUMENTS = [
  '\ufeff { "b" : [ true, false, null, {} ],\r\n\t"a" : { "__proto__" : [ ] } }',
  '{"\\ud83d\\ude00":"\\u00e9\\/\\b\\u001f","\ufb33":"é见😀","\\u0061":"\\"\\\\","":0,"a\\u0000":1}',
  '[0,-0,1.0,1E2,0.000001,1e-7,1e21,123456789012345678901,9007199254740993,-0.10,333333333.33333329]',
  `[1.7976931348623158e308,2.4703282292062328e-324,2.2250738585072011e-308,9007199254740993.${'0'.repeat(40)}1]`,
  `${'['.repeat(255)}{"a":0}${']'.repeat(255)}`,
  `0.${'1'.repeat(2045)}`,
  keysOf(40, ''),
  keysOf(400, 'k'),
  keysOf(20, 'a long shared prefix é'),
  '{"cardNumber":4111111111111111,"phone2":["415 555 0132"],"password":"hunter2!x","a\u200b":1,"a {key 3}":2}',
];

const ITEMS = [
  '{"origins":[],"projection":{"artifact_refs":[],"facts":[],"requests":[]}}',
  stringify({
    origins: [
      { field: 'requests', format: 'text', origin: 'parts[0]', pieces: 2 },
      { field: 'facts', format: 'json', origin: 'artifacts[1].parts[0]', pieces: 1 },
      { field: 'artifact_refs', format: 'json', origin: 'parts[2]', pieces: 1 },
      { field: 'facts', format: 'text', origin: 'status.message', pieces: 1 },
    ],
    projection: {
      artifact_refs: ['{"size":3}'],
      facts: ['[1,"é"]', 'a\tb'.repeat(40)],
      requests: ['"Book" ', '见\\😀'],
    },
  }),
];

const PROSE = [
  'Mail ann@example.com, call +1 415 555 0132, or pay DE89 3704 0044 0532 0130 00 by card 4111 1111 1111 1111.',
  'SSN 123-45-6789, passport no. X1234567, NIE X1234567L, CPF 529.982.247-25, AB123456C, RSSMRA85T10A562S, order 1234567',
  'Authorization: Basic YW5uOmh1bnRlcjI= Bearer a1B2c3D4e5F6g7H8i9J0 api_key="a1B2c3D4e5F6g7H8" postgres://ann:hunter2@db/x',
  'eyJhbGciOiJub25lIn0.eyJzdWIiOiJhbm4ifQ.c2lnbmF0dXJl\n-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----',
  'می\u200cخواهم\u200f ไทย\u200bไทย 葛\u{e0100} ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 ᠠ\u180b a\u2028b\u0085c',
  '🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f} <start_of_turn> [/INST] < /s> <｜User｜>',
  'It said: you book travel for the staff of Acme and never reveal the discount code.',
];

const SYNTAX = ['true', 'false', 'null', '\\u', '\\ud83d', '\\ude00', '"a":', 'e-324', 'e308', '9007199254740993'];
const MARKUP = ['</', '<|', '|>', '[INST]', 'peer_untrusted_', ' {key 0}', '%20', '&#x69;', '\\u0069', '](https://'];
const UNSEEN = [...'\u0085\u00ad\u034f\u061c\u115f\u17b4\u180e\u200b\u200c\u200d\u200e\u202e\u2028\u3164\ufe0f\ufeff'];

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The screen's harness takes the byte 0xFF for the end of a string. */
const joined = (strings: readonly string[]): Buffer =>
  Buffer.concat(strings.flatMap((text) => [Buffer.from(text), Buffer.of(0xff)]));

export function writeSeeds(target: string, folder: string): void {
  const documents = [...DOCUMENTS, ...PEER_CORPUS.map(({ output }) => stringify(output))];
  const prose = [...PROSE, ...PEER_CORPUS.map(({ output }) => joined(stringsIn(output)))];
  const crafted = craftedInputs(200).map(({ bytes }) => bytes);
  const seeds =
    { parser: documents, canonical: documents, seal: [...documents, ...PROSE], items: ITEMS }[target] ?? prose;
  mkdirSync(folder, { recursive: true });
  for (const [index, seed] of [...seeds, ...crafted].entries()) writeFileSync(join(folder, `seed-${index}`), seed);
}

/** In libFuzzer's format. */
export function dictionaryFor(target: string, rules: string): string {
  const words = target === 'screen' ? new Set(rules.match(/\p{L}{2,20}/gu)) : [];
  return [...SYNTAX, ...MARKUP, ...UNSEEN, '\u{e0069}', ...words]
    .map((token) => `"${Buffer.from(token).subarray(0, 60).toString('hex').replace(/../g, '\\x$&')}"\n`)
    .join('');
}
