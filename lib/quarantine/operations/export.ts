import { createHash } from 'node:crypto';
import type { Database } from '../../database/database.js';
import { signBlob } from '../../evidence/bundle.js';
import type { Signer } from '../../evidence/keys.js';
import { AirlockError } from '../../json/error.js';
import {
  EXPORT_VERSION,
  encodeBlob,
  encodePage,
  type Line,
  MANIFEST_DOCUMENT,
  MANIFEST_VERSION,
} from './export-format.js';
import type { Progress } from './findings.js';
import { DossierReader, takeCensus } from './read.js';

export interface ExportOptions {
  /** The auditor's login. */
  readonly database: Database;
  readonly tenant: string;
  /** Signs the manifest, without which lines could be taken out unseen. */
  readonly signer: Signer;
  /** Further lines for the manifest to cover, each with a `kind` of its own. */
  readonly others?: AsyncIterable<object> | undefined;
  readonly progress?: Progress | undefined;
}

const toBytes = (lines: readonly object[]): Buffer =>
  Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(''));

/** All of one tenant's evidence, the peer's raw bytes included. It holds no key. */
export async function* exportEvidence({
  database,
  tenant,
  signer,
  others,
  progress,
}: ExportOptions): AsyncGenerator<Buffer> {
  const digest = createHash('sha256');
  const covered = (lines: readonly object[]): Buffer => {
    const bytes = toBytes(lines);
    digest.update(bytes);
    return bytes;
  };
  const census = await takeCensus(database, tenant);
  yield covered([{ kind: 'header', schema_version: EXPORT_VERSION, tenant_id: tenant } satisfies Line]);

  let written = 0;
  for await (const page of new DossierReader(database, tenant, true).pages(census)) {
    yield covered(encodePage(page));
    written += page.dossiers.length;
    progress?.(written, census.stored);
  }
  for await (const line of others ?? []) {
    yield covered([line]);
    written++;
  }
  if (written === 0 && census.counted === 0) throw new AirlockError('no_records', 'Nothing is stored for this tenant');

  const payload = MANIFEST_DOCUMENT.write({
    schema_version: MANIFEST_VERSION,
    tenant_id: tenant,
    taken_at: census.taken_at.toISOString(),
    counted: census.counted,
    stored: census.stored,
    lines_sha256: digest.digest('hex'),
  });
  yield toBytes([
    { kind: 'manifest', ...encodeBlob({ payload, bundle: await signBlob(payload, signer) }) } satisfies Line,
  ]);
}
