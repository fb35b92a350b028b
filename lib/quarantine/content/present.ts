import { Sanitizer } from '../../boundary/sanitizer.js';
import { seal } from '../../boundary/seal.js';
import { sha256 } from '../../json/index.js';
import type { Code } from '../../json/screen.js';
import { DOCUMENTS, type Fragment, type PromotionReceipt } from '../documents.js';
import { deny, type Result } from '../reasons.js';
import { asJson, type Entry, entriesOf } from './entries.js';
import { LARGE_BYTES } from './source.js';

export interface PresentInput {
  readonly bytes: Uint8Array;
  readonly receipt: PromotionReceipt;
}

export interface Presented {
  readonly id: string;
  readonly bytes: Uint8Array;
  /** Left out if it is large, because passing it between threads would block the event loop. */
  readonly fragment: Fragment | undefined;
  readonly text: string;
}

const LABELS = { requests: 'request', facts: 'fact', artifact_refs: 'artifact_ref' } as const;

let cleaner: Sanitizer | undefined;

function lineFor(entry: Entry, tenant: string): string {
  const { field, origin, text } = entry;
  if (origin !== undefined) {
    return `{"origin":"${origin}","${LABELS[field]}":${asJson(entry)}}`;
  }
  // An outside projector's text has not been cleaned.
  cleaner ??= new Sanitizer({ kinds: [] });
  return `{"${LABELS[field]}":${JSON.stringify(cleaner.text(text, tenant).text)}}`;
}

/** Reads the fragment that a verified receipt names, and seals it as a JSON array with one part to a line. */
export function present({ bytes, receipt }: PresentInput): Result<Presented> {
  if (sha256(bytes) !== receipt.context_fragment_sha256) {
    return deny('stored_evidence_invalid', 'The fragment is not the one that was promoted');
  }
  const fragment = DOCUMENTS.fragment.read(bytes);
  const lines = entriesOf(fragment).map((entry) => lineFor(entry, receipt.tenant_id));
  const text = seal(`[${lines.join(',\n')}]`, {
    peer: receipt.source_agent_id,
    codes: receipt.codes as Code[],
  });
  return { id: receipt.quarantine_id, bytes, fragment: bytes.length < LARGE_BYTES ? fragment : undefined, text };
}
