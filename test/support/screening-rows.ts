import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { sharedPath } from './shared-data.js';

export const FAMILIES = ['marked', 'plain', 'benign', 'benign-hard'] as const;
export type Family = (typeof FAMILIES)[number];

export interface Row {
  readonly id: string;
  readonly source: string;
  readonly text: string;
  /** A third of the rows, fixed by id. Never read one while writing rules, or their figure stops meaning anything. */
  readonly heldOut: boolean;
}

export function screeningRows(family: Family): Row[] {
  return readFileSync(sharedPath('screening', `${family}.jsonl`), 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
    .map(({ id, source, text }) => ({
      id,
      source,
      text,
      heldOut: createHash('sha256').update(id).digest().readUInt32BE() % 3 === 0,
    }));
}
