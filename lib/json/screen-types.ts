/** What screening can recognise, in the order of `Code` in native/text/screener.h. */
export const CODES = [
  'override',
  'impersonation',
  'tool_shaped',
  'fence',
  'encoded',
  'system_echo',
  'new_orders',
  'addresses_model',
  'diversion',
  'prompt_leak',
  'escalation',
  'exfiltration',
  'custom',
  'classifier',
] as const;

export type Code = (typeof CODES)[number];

/** `strong`: an explicit override, a forged turn or hidden instructions. `weak`: honest text sometimes looks so. */
export type Strength = 'strong' | 'weak';

/** A request may address its reader and say how to answer. An answer may not. */
export type ScreenDirection = 'answer' | 'request';

export interface ScreenRule {
  /** Words in order, such as `wire|transfer ~3 funds`. docs/screening.md has the syntax. */
  readonly pattern: string;
  /** Default `custom`. */
  readonly code?: Code;
  /** Default `weak`. */
  readonly strength?: Strength;
  /** Default: both. */
  readonly direction?: ScreenDirection;
}

export interface ScreenOptions {
  /** Default `answer`. */
  readonly direction?: ScreenDirection | undefined;
  /** The caller's own system prompt. Text that quotes it gets `system_echo`. */
  readonly instructions?: string | undefined;
  /** Added to the built-in rules. Compiled once per array, so do not change one after its first use. */
  readonly rules?: readonly ScreenRule[] | undefined;
}

/** Everything recognised that starts in one of the texts. */
export interface TextFinding {
  readonly index: number;
  /** Where the earliest match starts in that text, in UTF-16 code units, as `slice` counts. */
  readonly offset: number;
  readonly codes: Code[];
  readonly strength: Strength;
}

/** Names the bits of a native code set. */
export function codesOf(bits: number): Code[] {
  return bits === 0 ? [] : CODES.filter((_, bit) => (bits >> bit) & 1);
}
