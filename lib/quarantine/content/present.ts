import { Sanitizer } from '../../boundary/sanitizer.js';
import { type SealHeader, seal } from '../../boundary/seal.js';
import { sha256 } from '../../json/index.js';
import type { Code } from '../../json/screen.js';
import { DOCUMENTS, type PromotionReceipt } from '../documents.js';
import { deny, type Result } from '../reasons.js';
import { entriesOf } from './entries.js';
import { fragmentFrame } from './fragment.js';
import { insideOf, sealItems } from './items.js';

export interface PresentInput {
  readonly bytes: Uint8Array;
  readonly receipt: PromotionReceipt;
}

export interface Presented {
  readonly id: string;
  readonly bytes: Uint8Array;
  readonly text: string;
}

const LABELS = { requests: 'request', facts: 'fact', artifact_refs: 'artifact_ref' } as const;

let cleaner: Sanitizer | undefined;

/** An outside projector's items have no origins, and have not been cleaned. */
function sealOutsideItems({ bytes, receipt }: PresentInput, header: SealHeader): string | undefined {
  const fragment = DOCUMENTS.fragment.read(bytes);
  if (fragment.origins !== undefined) return undefined;
  const lines: string[] = [];
  cleaner ??= new Sanitizer({ kinds: [] });
  for (const { field, text } of entriesOf(fragment)) {
    lines.push(`{"${LABELS[field]}":${JSON.stringify(cleaner.text(text, receipt.tenant_id).text)}}`);
  }
  return seal(`[${lines.join(',\n')}]`, header);
}

/** Checks the fragment that a verified receipt names, and seals it as a JSON array with one part to a line. */
export function present(input: PresentInput): Result<Presented> {
  const { bytes, receipt } = input;
  if (sha256(bytes) !== receipt.context_fragment_sha256) {
    return deny('stored_evidence_invalid', 'The fragment is not the one that was promoted');
  }
  const header = { peer: receipt.source_agent_id, codes: receipt.codes as Code[] };
  // The frame holds the record's ids and every denial of authority.
  const members = insideOf(fragmentFrame(receipt), bytes);
  const text = (members && sealItems(members, header)) ?? sealOutsideItems(input, header);
  if (text === undefined) return deny('invalid_evidence', 'The fragment is not in the form that a promoter writes');
  return { id: receipt.quarantine_id, bytes, text };
}
