// A record with all that is stored of it, whether it was read from the database or from an export.
import { type Static, Type } from '@sinclair/typebox';
import { Digest, Timestamp, Uuid } from '../../evidence/document.js';
import type { State } from '../record.js';

export const STATES: readonly State[] = ['QUARANTINED', 'PROMOTED', 'REJECTED', 'EXPIRED', 'MERGED', 'REVOKED'];

const TimeOrNull = Type.Union([Timestamp, Type.Null()]);

/** The row that moves. Nothing in it is signed: a replay holds it to the receipts. */
export const RecordSchema = Type.Object(
  {
    quarantine_id: Uuid,
    source_agent_id: Type.String(),
    target_agent_id: Type.String(),
    work_scope_id: Type.String(),
    receipt_sha256: Digest,
    awaits_assembly: Type.Boolean(),
    created_at: Timestamp,
    expires_at: Timestamp,
    state: Type.Unsafe<State>(Type.Union(STATES.map((state) => Type.Literal(state)))),
    row_version: Type.Integer(),
    reason: Type.Union([Type.String(), Type.Null()]),
    codes: Type.String(),
    loaded_at: TimeOrNull,
    erased_at: TimeOrNull,
  },
  { additionalProperties: false },
);
export type RecordRow = Static<typeof RecordSchema>;

/** Each signed document: the stage that signs it, and the names of its bytes and its bundle. */
export const SIGNED_PARTS = {
  transport: ['transport', 'transport_receipt', 'transport_bundle'],
  quarantine: ['quarantine', 'quarantine_receipt', 'quarantine_bundle'],
  projection: ['projection', 'projection', 'projection_bundle'],
  validation: ['validation', 'validation_receipt', 'validation_bundle'],
  decision: ['promotion', 'decision_receipt', 'decision_bundle'],
  revocation: ['promotion', 'revocation_receipt', 'revocation_bundle'],
} as const;
export type SignedPart = keyof typeof SIGNED_PARTS;

/** The parts that hold the peer's words. */
export type ContentPart = 'raw_message' | 'projection' | 'fragment';
export type Part = ContentPart | (typeof SIGNED_PARTS)[SignedPart][1 | 2];

export const PARTS: readonly Part[] = [
  'raw_message',
  'fragment',
  ...Object.values(SIGNED_PARTS).flatMap(([, payload, bundle]) => [payload, bundle]),
];

export interface Dossier {
  readonly record: RecordRow;
  /** The stored transitions, as `1:PROMOTED,2:REVOKED`. */
  readonly moves: string;
  readonly parts: { readonly [Name in Part]?: Buffer | null };
  /** If false, each content part is just its SHA-256, so that no peer text leaves the database. */
  readonly hasContent: boolean;
}

/** A head or a policy, which many records share. */
export interface SharedBlob {
  readonly payload: Buffer;
  readonly bundle: Buffer;
}

export interface Page {
  readonly dossiers: readonly Dossier[];
  readonly heads: readonly SharedBlob[];
  /** Those that no earlier page had. */
  readonly policies: readonly SharedBlob[];
}

const NAMED_POLICY = /policy_sha256"\s*:\s*"([0-9a-f]{64})"/;

/** Which policies to fetch. It vouches for nothing: a replay reads the receipts strictly. */
export function policiesNamed({ parts }: Dossier): string[] {
  const receipts = [
    parts.quarantine_receipt,
    parts.validation_receipt,
    parts.decision_receipt,
    parts.revocation_receipt,
  ];
  return receipts.flatMap((receipt) => (receipt && NAMED_POLICY.exec(receipt.toString('latin1'))?.[1]) ?? []);
}
