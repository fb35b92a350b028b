import type { Code, ScreenDirection, Strength } from '../screen-types.js';

/** Class name to its terms, separated by white space. docs/screening.md has the syntax of terms and patterns. */
export type WordClasses = Readonly<Record<string, string>>;

export interface RuleGroup {
  readonly code: Code;
  /** A hint scores 2 and a cue 1. Five points from different groups, close together, make a weak finding. */
  readonly grade: Strength | 'hint' | 'cue';
  readonly direction?: ScreenDirection | undefined;
  readonly patterns: readonly string[];
}
