import { LRUCache } from 'lru-cache';
import { addon } from './addon.js';
import { AirlockError } from './error.js';
import { serializeRules } from './screen-rules/serialize.js';
import { type Code, codesOf, type ScreenOptions, type ScreenRule, type TextFinding } from './screen-types.js';

export * from './screen-types.js';

/** Compiled options, for native functions to read with `ScreenSettingsOf`. */
export type PreparedScreen = { readonly __brand: 'PreparedScreen' };

interface ScreenFunctions {
  /** Gives the cause when a rule does not compile. */
  compileScreenRules(source: string): PreparedScreen | string;
  configureScreen(rules: PreparedScreen, isRequest: boolean, instructions: string): PreparedScreen;
  screenText(prepared: PreparedScreen, text: string): number;
  /** Takes a 32-bit length for each text. Gives four numbers a finding: index, byte offset, code bits, 1 if strong. */
  screenTexts(prepared: PreparedScreen, joinedByLineBreaks: string, lengths: Uint8Array): number[];
}

type Directions = Readonly<Record<'answer' | 'request', PreparedScreen>>;

interface CompiledRules {
  readonly plain: Directions;
  readonly byInstructions: LRUCache<string, Directions>;
}

const NO_RULES: readonly ScreenRule[] = [];
const compiledByRules = new WeakMap<readonly ScreenRule[], CompiledRules>();

function configure(rules: PreparedScreen, instructions: string): Directions {
  const { configureScreen } = addon<ScreenFunctions>();
  return { answer: configureScreen(rules, false, instructions), request: configureScreen(rules, true, instructions) };
}

// Callers who write their rules inline pass a new array each time.
let compiledBySource: LRUCache<string, CompiledRules> | undefined;

function compile(rules: readonly ScreenRule[]): CompiledRules {
  compiledBySource ??= new LRUCache({ max: 16 });
  const key = JSON.stringify(rules);
  let compiled = compiledBySource.get(key);
  if (compiled === undefined) {
    const native = addon<ScreenFunctions>().compileScreenRules(serializeRules(rules));
    if (typeof native === 'string') throw new AirlockError('invalid_rule', native);
    compiled = { plain: configure(native, ''), byInstructions: new LRUCache({ max: 64 }) };
    compiledBySource.set(key, compiled);
  }
  compiledByRules.set(rules, compiled);
  return compiled;
}

/** Compiles on first use; after that, a look-up. Throws AirlockError `invalid_rule` or `invalid_option`. */
export function prepareScreen(options: ScreenOptions = {}): PreparedScreen {
  const { direction = 'answer', instructions, rules = NO_RULES } = options;
  if (direction !== 'answer' && direction !== 'request') {
    throw new AirlockError('invalid_option', 'direction must be "answer" or "request".');
  }
  const { plain, byInstructions } = compiledByRules.get(rules) ?? compile(rules);
  if (!instructions) return plain[direction];
  let configured = byInstructions.get(instructions);
  if (configured === undefined) {
    configured = configure(plain.answer, instructions);
    byInstructions.set(instructions, configured);
  }
  return configured[direction];
}

/** The kinds of prompt injection recognised in a text. An empty list is no proof that there is none. */
export function screen(text: string, options?: ScreenOptions): Code[] {
  return codesOf(addon<ScreenFunctions>().screenText(prepareScreen(options), text));
}

function lengthsOf(texts: readonly string[]): Uint8Array {
  const refusal = 'The texts to screen must be an array of strings.';
  if (!Array.isArray(texts)) throw new TypeError(refusal);
  const lengths = new Uint32Array(texts.length);
  for (let index = 0; index < texts.length; index++) {
    const text: unknown = texts[index];
    if (typeof text !== 'string') throw new TypeError(refusal);
    lengths[index] = text.length;
  }
  return new Uint8Array(lengths.buffer);
}

/** Screens texts as the adjacent values of one document, so a phrase may run from one into the next. */
export function screenTexts(texts: readonly string[], options?: ScreenOptions): TextFinding[] {
  const lengths = lengthsOf(texts);
  const numbers = addon<ScreenFunctions>().screenTexts(prepareScreen(options), texts.join('\n'), lengths);
  const findings: TextFinding[] = [];
  for (let at = 0; at < numbers.length; at += 4) {
    const [index = 0, byteOffset = 0, bits = 0, strong] = numbers.slice(at, at + 4);
    const offset = Buffer.from(texts[index] ?? '').toString('utf8', 0, byteOffset).length;
    findings.push({ index, offset, codes: codesOf(bits), strength: strong ? 'strong' : 'weak' });
  }
  return findings;
}
