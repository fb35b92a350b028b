import { AirlockError } from '../../json/error.js';
import type { Origin, ProjectedItems } from '../documents.js';

export const FIELDS = ['requests', 'facts', 'artifact_refs'] as const;

/** One part of a message, whole again. */
export interface Entry {
  readonly field: Origin['field'];
  readonly format: Origin['format'];
  readonly text: string;
}

export interface WithItems {
  readonly projection: ProjectedItems;
  readonly origins?: readonly Origin[] | undefined;
}

/** Throws unless the origins, if there are any, account for every item exactly once. */
export function entriesOf({ projection, origins }: WithItems): Entry[] {
  if (origins === undefined) {
    return FIELDS.flatMap((field) => projection[field].map((text) => ({ field, format: 'text', text })));
  }
  const taken = { facts: 0, requests: 0, artifact_refs: 0 };
  const entries = origins.map(({ field, format, pieces }) => {
    const start = taken[field];
    taken[field] += pieces;
    return { field, format, text: projection[field].slice(start, start + pieces).join('') };
  });
  if (FIELDS.every((field) => taken[field] === projection[field].length)) return entries;
  throw new AirlockError('invalid_evidence', "The projection's origins do not add up to its items");
}

export function asJson({ format, text }: Entry): string {
  return format === 'json' ? text : JSON.stringify(text);
}
