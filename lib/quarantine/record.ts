// What passes from stage to stage.

import type { Signed } from '../evidence/receipts.js';
import type { Code } from '../json/screen.js';
import type { Span } from './content/project.js';
import type { Source } from './content/source.js';
import type { Projection, QuarantineReceipt } from './documents.js';

/** A signed document with its digest and its parsed form. */
export interface Issued<Value> {
  readonly value: Value;
  readonly signed: Signed;
  readonly sha256: string;
}

/** A record, known by its quarantine receipt. */
export type Receipted = Issued<QuarantineReceipt>;

/** The parsed form is missing where it is too large to keep on this thread, or has not been read yet. */
export interface IssuedProjection extends Issued<Projection | undefined> {
  /** Known only for one that was made in this process. */
  readonly items?: Span;
  /** Made in this process, with no item changed, so screening the bytes screens it too. */
  readonly verbatim?: boolean;
}

/** A record with the bytes that it holds. */
export interface Held {
  readonly receipt: Receipted;
  readonly source: Source;
  /** For the last chunk of a streamed artifact: those before it. */
  readonly earlier?: readonly Held[];
}

export interface RecordRef {
  readonly tenant: string;
  readonly id: string;
}

export interface Promoted {
  readonly outcome: 'PASS';
  readonly id: string;
  /** What screening found and the policy let through. */
  readonly codes: readonly Code[];
}

export type State = 'QUARANTINED' | 'PROMOTED' | 'REJECTED' | 'EXPIRED' | 'MERGED' | 'REVOKED';

export function sourcesOf({ source, earlier }: Held): Source[] {
  return earlier === undefined ? [source] : [...earlier.map((chunk) => chunk.source), source];
}

export function sizeOf({ source, earlier }: Held): number {
  return earlier?.reduce((total, chunk) => total + chunk.source.raw.length, source.raw.length) ?? source.raw.length;
}

export function refOf({ value }: Receipted): RecordRef {
  return { tenant: value.tenant_id, id: value.quarantine_id };
}
