import { type DenialOf, type Deny, denials, type ReasonTable } from '../../evidence/outcome.js';

/** What the operator's commands can find, beside the pipeline's own reasons. */
export const OPERATION_REASONS = {
  evidence_missing: [
    'INSUFFICIENT_DATA',
    'A receipt, head or policy that a record needs is missing',
    'Restore it from a backup.',
  ],
  expiry_unsigned: [
    'INSUFFICIENT_DATA',
    'The record has expired in quarantine, and nothing has signed that',
    'Run `airlock sweep`.',
  ],
  records_missing: [
    'INSUFFICIENT_DATA',
    'More bodies were counted than are accounted for',
    'Look for deleted rows, or traffic that went round the airlock.',
  ],
  records_uncounted: [
    'ERROR',
    'More bodies are accounted for than were counted',
    'Look for inserted rows, or a second way in.',
  ],
  no_records: ['INSUFFICIENT_DATA', 'Nothing is stored for this tenant', "Check the tenant's name."],
  export_cut: ['INSUFFICIENT_DATA', 'The export ends before its manifest', 'Export or copy it again.'],
  export_altered: ['FAIL', 'The export is not what its manifest was signed for', 'Get the file as it was written.'],
  cannot_readmit: ['FAIL', 'This record cannot be readmitted', 'See `detail`.'],
} as const satisfies ReasonTable;

/** A denial for one of these reasons, the pipeline's or discovery's. */
export type Fault = DenialOf<string>;

export const fault: Deny<keyof typeof OPERATION_REASONS> = denials(OPERATION_REASONS);
