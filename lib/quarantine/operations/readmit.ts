import type { Database } from '../../database/database.js';
import { admitThrough } from '../airlock.js';
import type { QuarantineReceipt } from '../documents.js';
import type { Door } from '../door.js';
import { keyOf } from '../ids.js';
import { deny, isDenial } from '../reasons.js';
import type { Promoted, RecordRef } from '../record.js';
import { policyOf } from '../setup/setup.js';
import type { Dossier, RecordRow } from './dossier.js';
import { readOne } from './read.js';
import { type Fault, fault } from './reasons.js';
import { Replay } from './replay.js';

/** `duplicate` says that the record had been readmitted before, and this is what came of that. */
export type Readmission = (Promoted | Fault) & { readonly duplicate: boolean };

/** It names no policy, so that however often policies change, a message never gets two live records. */
const deliveryIdOf = (id: string): string => `a2a-airlock readmits ${id}`;

const FIND_DELIVERY = 'SELECT quarantine_id FROM airlock.deliveries WHERE (tenant_id, delivery_key) = ($1, $2::uuid)';

/** The id of the record that readmitted this one. */
export async function findReadmission(
  database: Database,
  tenant: string,
  record: RecordRow,
): Promise<string | undefined> {
  const key = keyOf(record.source_agent_id, record.target_agent_id, 'delivery', deliveryIdOf(record.quarantine_id));
  return (await database.query<{ quarantine_id: string }>(FIND_DELIVERY, [tenant, key]))[0]?.quarantine_id;
}

function obstacle(door: Door, { state }: RecordRow, receipt: QuarantineReceipt | undefined): string | undefined {
  const { setup } = door.pipeline;
  if (receipt === undefined) return 'Its bytes have been erased';
  if (receipt.chunk !== undefined) {
    return 'It is a chunk of an artifact, which was screened with the chunks before it. Ask the peer for the task again';
  }
  if (state === 'QUARANTINED') return 'It still waits for a verdict. Run `airlock work --once`';
  if (state !== 'REJECTED' && state !== 'EXPIRED')
    return `It is ${state}, and only a REJECTED or EXPIRED record is readmitted`;
  if (!policyOf(setup, 'ingress').value.allow_self_issued_transport_receipts) {
    return 'The ingress policy demands a fresh receipt from an outside transport. The peer must send it under a new id';
  }
  const lacking = receipt.needs?.find((name) => !setup.options[name]);
  return lacking && `Its gateway ran with \`${lacking}\`, which this process lacks. Give --options`;
}

/** A gateway that takes delivery ids from its peers could have let one of them use ours first. */
async function resumeEarlier(
  { pipeline }: Door,
  { tenant, id }: RecordRef,
  earlier: string,
): Promise<Promoted | Fault> {
  const found = await pipeline.records().find({ tenant, id: earlier });
  if (isDenial(found)) return found;
  if (found.receipt?.value.readmits !== id) return fault('cannot_readmit', `Its delivery id is taken by ${earlier}`);
  return pipeline.resume({ tenant, id: earlier });
}

/** Sends a refused record's bytes through every stage again, as a new record that names the old one. */
export async function readmit(door: Door, auditor: Database, ref: RecordRef): Promise<Readmission> {
  const { pipeline } = door;
  const refuse = (found: Fault): Readmission => ({ ...found, id: undefined, duplicate: false });
  const page = await readOne(auditor, ref, true);
  const [replayed] = new Replay(ref.tenant, pipeline.setup.keyrings).check(page);
  if (replayed === undefined) return refuse(deny('not_found'));
  if ('outcome' in replayed) return refuse(deny('stored_evidence_invalid', replayed.detail));
  const { record, parts } = page.dossiers[0] as Dossier;
  const why = obstacle(door, record, replayed.receipt);
  if (why !== undefined) return refuse(fault('cannot_readmit', why));

  // Asked first, because the door would count a second try as a duplicate that the transport had delivered.
  const earlier = await findReadmission(auditor, ref.tenant, record);
  if (earlier !== undefined) return { ...(await resumeEarlier(door, ref, earlier)), duplicate: true };

  const {
    source_agent_id: source,
    target_agent_id: target,
    work_scope_id: workScope,
    dialect,
    direction,
  } = replayed.receipt as QuarantineReceipt;
  const options = { dialect, direction, deliveryId: deliveryIdOf(ref.id) };
  const identity = { tenant: ref.tenant, source, target, workScope };
  const result = await admitThrough(door, parts.raw_message as Buffer, identity, options, { readmits: ref.id });
  if (isDenial(result)) return { ...result, duplicate: false };
  return { outcome: 'PASS', id: result.id, codes: result.codes, duplicate: result.duplicate };
}
