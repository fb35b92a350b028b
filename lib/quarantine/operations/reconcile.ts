import type { Database } from '../../database/database.js';
import { parseTime } from '../../evidence/time.js';
import type { Trust } from '../setup/setup.js';
import type { RecordRow } from './dossier.js';
import { Findings, type Progress, type Report } from './findings.js';
import { type Census, DossierReader, readCounts, takeCensus } from './read.js';
import { type Fault, fault } from './reasons.js';
import { Replay } from './replay.js';

export interface ReconcileOptions {
  /** How many bodies an outside transport handed over: on `day`, or ever. */
  readonly transportCount?: number | undefined;
  /** A UTC day, as 2030-01-31. It narrows the counts, and never the records that are checked. */
  readonly day?: string | undefined;
  readonly progress?: Progress | undefined;
}

export interface Reconciliation extends Report {
  readonly tenant: string;
  /** What became of the bodies at the door. */
  readonly ingress: Readonly<Record<string, number>>;
  /** Those of `ingress.quarantined` that an operator sent again. */
  readonly readmitted: number;
}

/** As AID-I-004.009 has it: what is missing is INSUFFICIENT_DATA, and what does not verify is ERROR. */
const asStored = (found: Fault): Fault =>
  found.reason === 'evidence_missing' ? found : { ...found, outcome: 'ERROR' };

function isOverdue({ state, expires_at }: RecordRow, census: Census): boolean {
  return state === 'QUARANTINED' && parseTime(expires_at) <= census.taken_at.getTime();
}

function compareWithTransport(handedOver: number, seen: number): Fault | undefined {
  const detail = `The transport handed over ${handedOver} bodies, and ingress accounts for ${seen}`;
  return handedOver === seen ? undefined : fault(handedOver > seen ? 'records_missing' : 'records_uncounted', detail);
}

/** Whether each of a tenant's records is in exactly one state, with signed evidence for it. It reads no peer text. */
export async function reconcile(
  database: Database,
  keyrings: Trust['keyrings'],
  tenant: string,
  { transportCount, day, progress }: ReconcileOptions = {},
): Promise<Reconciliation> {
  const replay = new Replay(tenant, keyrings);
  const findings = new Findings();
  const census = await takeCensus(database, tenant);
  const ingress = await readCounts(database, tenant, day);
  let readmitted = 0;

  for await (const page of new DossierReader(database, tenant, false).pages(census)) {
    const results = replay.check(page);
    for (const [place, { record }] of page.dossiers.entries()) {
      const result = results[place] ?? {};
      findings.count(record);
      if ('outcome' in result) findings.add(asStored(result));
      else if (isOverdue(record, census)) findings.add(fault('expiry_unsigned', undefined, record.quarantine_id));
      if ('receipt' in result && result.receipt?.readmits && record.created_at.startsWith(day ?? '')) readmitted++;
    }
    progress?.(findings.records, census.stored);
  }

  findings.compare(census);
  const bodies = Object.values(ingress).reduce((total, count) => total + count, 0);
  const isEmpty = bodies === 0 && findings.records === 0;
  const found =
    transportCount === undefined
      ? isEmpty && fault('no_records')
      : compareWithTransport(transportCount, bodies - readmitted);
  if (found) findings.add(found);
  return { tenant, ...findings.report(), ingress, readmitted };
}
