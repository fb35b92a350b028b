import { createHash } from 'node:crypto';
import { verifyBlob } from '../../evidence/bundle.js';
import type { Keyring } from '../../evidence/keys.js';
import { AirlockError } from '../../json/error.js';
import { attempt, deny, isDenial } from '../reasons.js';
import type { Trust } from '../setup/setup.js';
import type { Dossier, SharedBlob } from './dossier.js';
import { decodeBlob, decodeRecord, type Line, MANIFEST_DOCUMENT, readLine, splitLines } from './export-format.js';
import { Findings, type Report } from './findings.js';
import { type Fault, fault } from './reasons.js';
import { Replay } from './replay.js';

export interface VerifyOptions {
  /** The verifier's own copies. */
  readonly keyrings: Trust['keyrings'];
  readonly manifestKeys: Keyring;
  /** The tenant that the export must be of. */
  readonly tenant?: string | undefined;
  /** Judges a line that is not the pipeline's. */
  readonly checkOther: (line: unknown, tenant: string) => Promise<Fault | undefined>;
}

export interface Verification extends Report {
  readonly tenant: string | null;
  /** The export holds every record stored by then. Null unless the manifest verified. */
  readonly takenAt: string | null;
  readonly otherLines: number;
}

const BATCH_BYTES = 8 * 1024 * 1024;

class ExportCheck {
  readonly #options: VerifyOptions;
  readonly #findings = new Findings();
  readonly #digest = createHash('sha256');
  #opened: { readonly tenant: string; readonly replay: Replay } | undefined;
  #heads: SharedBlob[] = [];
  #waiting: Dossier[] = [];
  #waitingBytes = 0;
  #lastId = '';
  #takenAt: string | null = null;
  #lines = 0;
  #otherLines = 0;

  constructor(options: VerifyOptions) {
    this.#options = options;
  }

  async run(source: AsyncIterable<Buffer>): Promise<Verification> {
    const stopped = await this.#read(source);
    this.#replayWaiting();
    if (stopped !== undefined) this.#findings.add(stopped);
    const takenAt = stopped === undefined ? this.#takenAt : null;
    return { tenant: this.#opened?.tenant ?? null, takenAt, ...this.#findings.report(), otherLines: this.#otherLines };
  }

  /** Returns what is wrong with the file as a whole. */
  async #read(source: AsyncIterable<Buffer>): Promise<Fault | undefined> {
    // An unreadable last line is a cut. With more after it, it is an edit.
    let unreadable: string | undefined;
    for await (const lines of splitLines(source)) {
      for (const bytes of lines) {
        if (unreadable !== undefined) return fault('export_altered', unreadable);
        if (this.#takenAt !== null) return fault('export_altered', 'Lines follow the manifest');
        this.#lines++;
        const line = attempt(() => readLine(bytes));
        if (isDenial(line)) unreadable = `Line ${this.#lines} cannot be read: ${line.detail}`;
        const stopped = isDenial(line) ? undefined : await this.#take(line, bytes);
        if (stopped !== undefined) return stopped;
        if (this.#opened === undefined)
          throw new AirlockError('invalid_export', 'The first line is not the header of an export');
      }
    }
    return this.#takenAt === null ? fault('export_cut', unreadable) : undefined;
  }

  async #take(line: Line, bytes: Buffer): Promise<Fault | undefined> {
    if (line.kind !== 'manifest') this.#digest.update(bytes).update('\n');
    if (line.kind === 'header') return this.#open(line.tenant_id);
    if (this.#opened === undefined) return undefined;
    const { tenant, replay } = this.#opened;
    if (line.kind === 'record') return this.#queue(decodeRecord(line), bytes.length);

    this.#replayWaiting();
    this.#heads = [];
    if (line.kind === 'manifest') return this.#close(decodeBlob(line), tenant);
    if (line.kind === 'page') {
      this.#heads = line.heads.map(decodeBlob);
      replay.check({ dossiers: [], heads: [], policies: line.policies.map(decodeBlob) });
      return undefined;
    }
    this.#otherLines++;
    const found = await this.#options.checkOther(line.value, tenant);
    if (found !== undefined) this.#findings.add({ ...found, id: `line ${this.#lines}` });
    return undefined;
  }

  #open(tenant: string): Fault | undefined {
    if (this.#opened !== undefined) return fault('export_altered', `Line ${this.#lines} is a second header`);
    this.#opened = { tenant, replay: new Replay(tenant, this.#options.keyrings) };
    return (this.#options.tenant ?? tenant) === tenant
      ? undefined
      : deny('evidence_mismatch', 'The export is of another tenant');
  }

  #queue(dossier: Dossier, bytes: number): Fault | undefined {
    const id = dossier.record.quarantine_id;
    if (id <= this.#lastId)
      return fault('export_altered', `The record on line ${this.#lines} is repeated or out of order`);
    this.#lastId = id;
    this.#waiting.push(dossier);
    this.#waitingBytes += bytes;
    if (this.#waitingBytes >= BATCH_BYTES) this.#replayWaiting();
    return undefined;
  }

  #replayWaiting(): void {
    const dossiers = this.#waiting;
    if (this.#opened === undefined || dossiers.length === 0) return;
    this.#waiting = [];
    this.#waitingBytes = 0;
    for (const { record } of dossiers) this.#findings.count(record);
    for (const result of this.#opened.replay.check({ dossiers, heads: this.#heads, policies: [] })) {
      if ('outcome' in result) this.#findings.add(result);
    }
  }

  #close({ payload, bundle }: SharedBlob, tenant: string): Fault | undefined {
    if (verifyBlob(payload, bundle, this.#options.manifestKeys) === undefined) {
      return deny('invalid_signature', 'No trusted key signed the manifest');
    }
    const manifest = attempt(() => MANIFEST_DOCUMENT.read(payload));
    if (isDenial(manifest) || manifest.tenant_id !== tenant || manifest.lines_sha256 !== this.#digest.digest('hex')) {
      return fault('export_altered');
    }
    this.#findings.compare(manifest);
    this.#takenAt = manifest.taken_at;
    return undefined;
  }
}

/** Replays every signature, digest and binding of an export, offline. */
export function verifyExport(source: AsyncIterable<Buffer>, options: VerifyOptions): Promise<Verification> {
  return new ExportCheck(options).run(source);
}
