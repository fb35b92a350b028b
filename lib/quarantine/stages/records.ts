import type { Database } from '../../database/database.js';
import type { Signed } from '../../evidence/receipts.js';
import { sha256 } from '../../json/index.js';
import type { Code } from '../../json/screen.js';
import { DOCUMENTS } from '../documents.js';
import { attempt, type Denial, deny, isDenial, isReason, type Result } from '../reasons.js';
import { type Held, type Promoted, type Receipted, type RecordRef, refOf } from '../record.js';
import { required, type Setup } from '../setup/setup.js';
import { readRawMessage, readRecords, type Standing, type StoredRecord } from '../store/read.js';
import { type SignatureCheck, type StageQueue, signatureCheck, stageBatcher } from './stage.js';

export interface Found extends Standing {
  /** Missing once the record has been erased. */
  readonly receipt: Receipted | undefined;
  /** Only a revocation may go on without this, since it is most needed after a key has been revoked. */
  readonly isVerified: boolean;
}

const UNVERIFIED = deny('stored_evidence_invalid', 'The stored quarantine receipt does not verify for this record');

export function rejection(reason: string | null, codes: readonly string[], id: string, where = ''): Denial {
  if (reason !== 'suspicious_content') return deny(isReason(reason) ? reason : 'rejected', undefined, id);
  return Object.assign(deny(reason, codes.length > 0 ? `Found ${codes.join(', ')}${where}` : undefined, id), { codes });
}

/** The result that a record has reached. One that is still in quarantine and cannot move has expired. */
export function outcomeOf({ state, reason, codes }: Standing, id: string): Result<Promoted> {
  const list = codes ? (codes.split(',') as Code[]) : [];
  if (state === 'PROMOTED') return { outcome: 'PASS', id, codes: list };
  if (state === 'REJECTED') return rejection(reason, list, id);
  if (state === 'MERGED') return deny('incomplete_artifact', undefined, id);
  return deny(state === 'REVOKED' ? 'revoked' : 'expired', undefined, id);
}

/** Reads records back, for a stage that did not see them arrive. */
export class Records {
  readonly #setup: Setup;
  readonly #database: Database;
  readonly #checkSignature: SignatureCheck;
  readonly #batcher: StageQueue<RecordRef, Result<Found>>;

  constructor(setup: Setup) {
    const { projector, validator, promoter } = setup.databases;
    this.#setup = setup;
    this.#database = required(promoter ?? projector ?? validator, 'login for a projector, validator or promoter');
    this.#checkSignature = signatureCheck(setup, 'quarantine', UNVERIFIED);
    this.#batcher = stageBatcher(setup, 'read', (refs) => this.#run(refs));
  }

  find(ref: RecordRef): Promise<Result<Found>> {
    return this.#batcher.add(ref);
  }

  /** The receipt of a record that waits by itself for a verdict, or else the result that it has reached. */
  async findWaiting(ref: RecordRef): Promise<Result<Receipted | Promoted>> {
    const found = await this.find(ref);
    if (isDenial(found)) return found;
    if (found.receipt === undefined) return outcomeOf(found, ref.id);
    if (!found.isVerified) return UNVERIFIED;
    if (found.state !== 'QUARANTINED') return outcomeOf(found, ref.id);
    return found.receipt.value.chunk === 'streamed' ? deny('incomplete_artifact', undefined, ref.id) : found.receipt;
  }

  /** As `findWaiting`, with the record's bytes. */
  async openWaiting(ref: RecordRef): Promise<Result<Held | Promoted>> {
    const receipt = await this.findWaiting(ref);
    if ('outcome' in receipt) return receipt;
    const { projector, validator } = this.#setup.databases;
    const raw = await readRawMessage(
      required(projector ?? validator, 'login for a projector or validator'),
      refOf(receipt),
    );
    if (raw === undefined) {
      const moved = await this.find(ref);
      return isDenial(moved) ? moved : outcomeOf(moved, ref.id);
    }
    const { raw_sha256, dialect, direction } = receipt.value;
    if (sha256(raw) !== raw_sha256) return deny('stored_evidence_invalid', 'The stored bytes have changed', ref.id);
    return { receipt, source: { raw, dialect, direction } };
  }

  async #run(refs: RecordRef[]): Promise<Result<Found>[]> {
    const stored = await readRecords(this.#database, refs);
    const receipts = stored.flatMap((one) => (isDenial(one) ? [] : (one.receipt ?? [])));
    const verified = new Set(this.#checkSignature(receipts, (one) => one));
    return stored.map((one, place) =>
      isDenial(one) ? one : attempt(() => bind(one, verified, refs[place] as RecordRef)),
    );
  }
}

function bind(stored: StoredRecord, verified: ReadonlySet<Result<Signed>>, { tenant, id }: RecordRef): Result<Found> {
  const signed = stored.receipt;
  if (signed === undefined) return { ...stored, receipt: undefined, isVerified: false };
  const value = DOCUMENTS.quarantine.read(signed.payload);
  if (value.tenant_id !== tenant || value.quarantine_id !== id) return UNVERIFIED;
  return { isVerified: verified.has(signed), ...stored, receipt: { value, signed, sha256: sha256(signed.payload) } };
}
