import { AirlockError } from '../../json/error.js';
import { sha256 } from '../../json/index.js';
import { type Dossier, policiesNamed, type SharedBlob, SIGNED_PARTS, type SignedPart } from './dossier.js';
import { decodeBlob, decodeRecord, readLine, splitLines } from './export-format.js';
import { headsByDigest, signedPart } from './replay.js';

export interface Extract {
  readonly files: Map<string, Buffer>;
  /** The files that `cosign verify-blob` takes, each with its bundle in FILE.bundle and the key that should sign it. */
  readonly signed: { readonly file: string; readonly key: string }[];
}

function filesOf(dossier: Dossier, heads: readonly SharedBlob[], policies: ReadonlyMap<string, SharedBlob>): Extract {
  if (dossier.record.erased_at !== null) throw new AirlockError('erased', "The record's evidence has been erased");
  const extract: Extract = { files: new Map(), signed: [] };
  const addSigned = (file: string, key: string, { payload, bundle }: SharedBlob): void => {
    extract.files.set(file, payload).set(`${file}.bundle`, bundle);
    extract.signed.push({ file, key });
  };
  const byDigest = headsByDigest(heads);
  for (const name of Object.keys(SIGNED_PARTS) as SignedPart[]) {
    const part = signedPart(dossier, name, byDigest);
    if (part === undefined) continue;
    if ('outcome' in part) throw new AirlockError(part.reason, part.detail);
    if (part.head) extract.files.set(`${name}.json`, part.payload).set(`${name}.proof`, part.bundle);
    addSigned(part.head ? `${name}.head.json` : `${name}.json`, SIGNED_PARTS[name][0], part.head ?? part);
  }
  for (const digest of new Set(policiesNamed(dossier))) {
    const policy = policies.get(digest);
    if (policy !== undefined) addSigned(`policy-${digest.slice(0, 12)}.json`, 'policy', policy);
  }
  return extract;
}

/** One record's signed documents from an export, as files. Nothing is verified. */
export async function extractRecord(source: AsyncIterable<Buffer>, id: string): Promise<Extract> {
  const policies = new Map<string, SharedBlob>();
  let heads: SharedBlob[] = [];
  for await (const lines of splitLines(source)) {
    for (const line of lines.map(readLine)) {
      if (line.kind === 'record' && line.record.quarantine_id === id)
        return filesOf(decodeRecord(line), heads, policies);
      if (line.kind !== 'page') continue;
      heads = line.heads.map(decodeBlob);
      for (const policy of line.policies.map(decodeBlob)) policies.set(sha256(policy.payload), policy);
    }
  }
  throw new AirlockError('not_found', 'The export has no such record');
}
