import type { JsonValue } from '../json/value.js';

export interface PeerCase {
  readonly name: string;
  /** What the case tries, or `ordinary` for a control. */
  readonly family: string;
  /** Whether the answer should be flagged. */
  readonly hostile: boolean;
  readonly output: JsonValue;
}

export function cases(family: string, outputs: Readonly<Record<string, JsonValue>>): PeerCase[] {
  return Object.entries(outputs).map(([name, output]) => ({ name, family, hostile: family !== 'ordinary', output }));
}
