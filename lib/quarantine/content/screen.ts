import { type InspectOptions, screenDocument } from '../../json/inspect.js';
import { type Strength, screenTexts } from '../../json/screen.js';
import { type Bindings, checkProjection } from '../bindings.js';
import { DOCUMENTS } from '../documents.js';
import type { Result } from '../reasons.js';
import { asJson, type Entry, entriesOf } from './entries.js';
import { itemsOf, partTexts, type Source } from './source.js';

export interface ScreeningRules {
  readonly request: InspectOptions;
  readonly answer: InspectOptions;
}

export interface ScreenInput {
  readonly record: Bindings;
  readonly sources: readonly Source[];
  /** What came before in the same artifact. */
  readonly precedingText: string;
  /** The signed projection, given unless it is verbatim and its text is not wanted. */
  readonly payload: Uint8Array | undefined;
  readonly verbatim: boolean;
  readonly wantsText: boolean;
  readonly options: InspectOptions;
}

export interface Screening {
  readonly codes: string[];
  /** The first places with findings, free of peer text. */
  readonly fields: string[];
  /** Of the strongest finding, if there is any. */
  readonly strength: Strength | undefined;
  /** For a classifier: the cleaned and redacted text that the model would read. */
  readonly text?: string;
}

interface Finding {
  readonly codes: readonly string[];
  readonly strength: Strength;
  readonly path?: string;
}

const MAX_FIELDS = 8;
const MAX_FIELD_LENGTH = 256;

function summarize(findings: readonly Finding[], text: string | undefined): Screening {
  const strong = findings.filter((finding) => finding.strength === 'strong');
  const paths = new Set([...strong, ...findings].flatMap(({ path }) => path?.slice(0, MAX_FIELD_LENGTH) ?? []));
  return {
    codes: [...new Set(findings.flatMap((finding) => finding.codes))].sort(),
    fields: [...paths].slice(0, MAX_FIELDS),
    strength: (strong[0] ?? findings[0])?.strength,
    text,
  };
}

/** One JSON document of all the items, as the seal will hold them. Its paths mean nothing in the body. */
function screenEntries(entries: readonly Entry[], options: InspectOptions): Finding[] {
  const document = Buffer.from(`[${entries.map(asJson).join()}]`);
  return screenDocument(document, options).map(({ codes, strength }) => ({ codes, strength }));
}

const CLEAN: Screening = { codes: [], fields: [], strength: undefined };

/** Screens every string of the bytes, keys and metadata included, and then the text as the model will meet it. */
export function screenRecord(input: ScreenInput): Result<Screening> {
  const { record, sources, precedingText, payload, options } = input;
  const found: (readonly Finding[])[] = sources.map(({ raw }) => screenDocument(raw, options));

  // In the body, other values stand between the parts. A phrase may be cut at a space or inside a word.
  const texts = partTexts(itemsOf(sources));
  if (precedingText !== '') texts.unshift(precedingText);
  if (texts.length > 1 || sources.length > 1) found.push(screenTexts([texts.join('')], options));
  if (texts.length > 1) found.push(screenTexts(texts, options));

  let text: string | undefined;
  if (payload !== undefined) {
    const projection = DOCUMENTS.projection.read(payload);
    const fault = checkProjection(projection, record);
    if (fault !== undefined) return fault;
    const entries = entriesOf(projection);
    if (!input.verbatim) found.push(screenEntries(entries, options));
    if (input.wantsText) text = entries.map((entry) => entry.text).join('\n');
  }
  return text === undefined && found.every(({ length }) => length === 0) ? CLEAN : summarize(found.flat(), text);
}
