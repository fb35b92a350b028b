import type { Code, ScreenDirection, Strength } from '../screen-types.js';

/** Class name to its terms, separated by white space. docs/screening.md has the syntax of terms and patterns. */
export type WordClasses = Readonly<Record<string, string>>;

export interface RuleGroup {
  readonly code: Code;
  /** A hint is no finding alone. Hints of two different groups, close together, make a weak one. */
  readonly grade: Strength | 'hint';
  readonly direction?: ScreenDirection | undefined;
  readonly patterns: readonly string[];
}
