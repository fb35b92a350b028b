import type { Database } from '../../database/database.js';
import { AirlockError } from '../../json/error.js';
import { isReason, QUARANTINE_REASONS } from '../reasons.js';
import type { RecordRef } from '../record.js';
import type { Trust } from '../setup/setup.js';
import type { RecordRow } from './dossier.js';
import { readOne } from './read.js';
import { findReadmission } from './readmit.js';
import type { Fault } from './reasons.js';
import { Replay } from './replay.js';
import type { Replayed } from './replay-record.js';

/** The receipts are given only if all of them verify. */
export interface Explanation extends Omit<Replayed, 'projection'> {
  readonly record: RecordRow;
  readonly meaning?: string | undefined;
  readonly remedy?: string | undefined;
  readonly readmittedAs?: string | undefined;
  readonly fault?: Fault;
  /** Only when asked for, with the auditor's login. */
  readonly raw?: Buffer | undefined;
}

/** What became of one record, and why. */
export async function explain(
  database: Database,
  keyrings: Trust['keyrings'],
  ref: RecordRef,
  withRaw: boolean,
): Promise<Explanation> {
  const page = await readOne(database, ref, withRaw);
  const [dossier] = page.dossiers;
  const [replayed] = new Replay(ref.tenant, keyrings).check(page);
  if (dossier === undefined || replayed === undefined)
    throw new AirlockError('not_found', QUARANTINE_REASONS.not_found[1]);

  const { record, parts } = dossier;
  const [, meaning, remedy] = isReason(record.reason) ? QUARANTINE_REASONS[record.reason] : [];
  const readmittedAs = await findReadmission(database, ref.tenant, record);
  const known = { record, meaning, remedy, readmittedAs, raw: (withRaw && parts.raw_message) || undefined };
  if ('outcome' in replayed) return { ...known, fault: replayed };
  const { projection: _peerText, ...receipts } = replayed;
  return { ...known, ...receipts };
}
