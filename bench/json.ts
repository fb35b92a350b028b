// The JSON functions beside their best rivals. All but canonicalizeValue are timed from bytes.
// Arguments choose tables by name, as in `npm run bench -- parse inspect`.
import { deepStrictEqual } from 'node:assert';
import { hash } from 'node:crypto';
import { canonicalize, canonicalizeValue, type Inspection, inspect, parse, sha256 } from 'a2a-airlock';
import jsonCanon from 'json-canon';
import { parse as losslessParse } from 'lossless-json';
import stableStringify from 'safe-stable-stringify';
import { type Input, messageInputs, shapeInputs } from './support/inputs.js';
import { type Comparison, compare, printMachine } from './support/report.js';

const STRINGIFIERS = [stableStringify, jsonCanon] as ((value: unknown) => string)[];
const plainParse = (bytes: Buffer): unknown => JSON.parse(bytes.toString());
const checkEqual = (ours: unknown, theirs: unknown): void => deepStrictEqual(ours, theirs);

/** Keeps a result that a contender starts from out of its time. */
function prepared<Value>(prepare: (bytes: Buffer) => Value): (bytes: Buffer) => Value {
  const known = new Map<Buffer, Value>();
  return (bytes) => known.get(bytes) ?? (known.set(bytes, prepare(bytes)).get(bytes) as Value);
}
const parsed = prepared(plainParse);

const COMPARISONS: Comparison[] = [
  {
    title: 'canonicalize',
    ours: (bytes) => canonicalize(bytes),
    rivals: [
      {
        name: 'JSON.parse + stringify',
        ways: STRINGIFIERS.map((stringify) => (bytes) => Buffer.from(stringify(plainParse(bytes)))),
        target: { mean: 5, each: 3 },
      },
    ],
    check: checkEqual,
  },
  {
    title: 'canonicalizeValue',
    ours: (bytes) => canonicalizeValue(parsed(bytes)),
    rivals: [
      { name: 'stringify', ways: STRINGIFIERS.map((stringify) => (bytes) => Buffer.from(stringify(parsed(bytes)))) },
    ],
    check: checkEqual,
  },
  {
    title: 'parse',
    ours: (bytes) => parse(bytes),
    rivals: [
      { name: 'lossless-json', ways: [(bytes) => losslessParse(bytes.toString(), null, Number)], target: { mean: 3 } },
      { name: 'JSON.parse', ways: [plainParse], target: { mean: 0.75 } },
    ],
    check: checkEqual,
  },
  {
    title: 'sha256',
    ours: sha256,
    rivals: [{ name: 'node:crypto', ways: [(bytes) => hash('sha256', bytes)], target: { mean: 0.95, each: 0.95 } }],
    check: checkEqual,
  },
  {
    title: 'inspect',
    ours: (bytes) => inspect(bytes),
    rivals: [
      {
        name: 'the same, unscreened',
        ways: STRINGIFIERS.map((stringify) => (bytes) => [
          hash('sha256', bytes),
          hash('sha256', stringify(plainParse(bytes))),
        ]),
        target: { mean: 2 },
      },
    ],
    check: (ours, theirs) => checkEqual([(ours as Inspection).sha256, (ours as Inspection).canonicalSha256], theirs),
  },
];

const chosen = process.argv.slice(2);
const inputSets: Record<string, Input[]> = { messages: messageInputs(), 'other shapes': shapeInputs() };
printMachine();
for (const [kind, inputs] of Object.entries(inputSets)) {
  for (const comparison of COMPARISONS.filter(({ title }) => chosen.length === 0 || chosen.includes(title))) {
    compare({ ...comparison, title: `${comparison.title}: ${kind}` }, inputs);
  }
}
