// The operator's and the auditor's reads. Each is a page at a time, in key order.
import type { Database } from '../../database/database.js';
import { headDigestOf } from '../../evidence/receipts.js';
import { recordIdPrefix } from '../ids.js';
import type { RecordRef, State } from '../record.js';
import { call } from '../store/call.js';
import { type Dossier, type Page, policiesNamed, type RecordRow, type SharedBlob, SIGNED_PARTS } from './dossier.js';

export const FIRST_ID = '00000000-0000-0000-0000-000000000000';
const LAST_ID = 'ffffffff-ffff-ffff-ffff-ffffffffffff';
const PAGE_ROWS = 512;
const PAGE_BYTES = 4 * 1024 * 1024;

/** The one tenant given, or else all that the login can reach. */
export async function* tenantsOf(database: Database, only: string | undefined): AsyncGenerator<string> {
  if (only !== undefined) yield only;
  for (let after = only === undefined ? '' : undefined; after !== undefined; ) {
    const page: { tenant: string }[] = await call(database, 'list_tenants', [after, PAGE_ROWS]);
    for (const { tenant } of page) yield tenant;
    after = page[PAGE_ROWS - 1]?.tenant;
  }
}

export interface RecordFilter {
  readonly tenant: string;
  readonly state?: State | undefined;
  readonly reason?: string | undefined;
  readonly source?: string | undefined;
  readonly workScope?: string | undefined;
  /** Epoch milliseconds. */
  readonly since?: number | undefined;
}

/** Newest first. */
export async function* listRecords(
  database: Database,
  filter: RecordFilter,
  limit: number,
): AsyncGenerator<RecordRow[]> {
  const { tenant, state = null, reason = null, source = null, workScope = null, since = 0 } = filter;
  // An id starts with its record's time, so the primary key finds a period.
  const from = recordIdPrefix(Math.max(since, 0)) + FIRST_ID.slice(14);
  for (let before: string | undefined = LAST_ID, left = limit; before !== undefined && left > 0; left -= PAGE_ROWS) {
    const values = [tenant, from, before, state, reason, source, workScope, Math.min(left, PAGE_ROWS)];
    const page: { record: RecordRow }[] = await call(database, 'list_records', values);
    yield page.map(({ record }) => record);
    before = page[PAGE_ROWS - 1]?.record.quarantine_id;
  }
}

/** By disposition: `quarantined`, `duplicate`, or the reason for a refusal at the door. */
export async function readCounts(database: Database, tenant: string, day?: string): Promise<Record<string, number>> {
  const rows = await call<{ disposition: string; total: number }>(database, 'read_counts', [tenant, day ?? null]);
  return Object.fromEntries(rows.map(({ disposition, total }) => [disposition, total]));
}

/** How many records ingress had counted, and how many were stored, at one instant. */
export interface Census {
  readonly counted: number;
  readonly stored: number;
  readonly last_id: string | null;
  readonly taken_at: Date;
}

export async function takeCensus(database: Database, tenant: string): Promise<Census> {
  return (await call<Census>(database, 'take_census', [tenant]))[0] as Census;
}

function headsNamed(dossiers: readonly Dossier[]): string[] {
  const digests = new Set<string>();
  for (const [, , name] of Object.values(SIGNED_PARTS)) {
    for (const { parts } of dossiers) {
      const digest = parts[name] && headDigestOf(parts[name]);
      if (digest) digests.add(digest);
    }
  }
  return [...digests];
}

const idAfter = (id: string): string => (BigInt(`0x${id.replaceAll('-', '')}`) + 1n).toString(16).padStart(32, '0');

const READ_POLICY = "SELECT payload, bundle FROM airlock.policies WHERE policy_sha256 = decode($1, 'hex')";

/** Reads one tenant's records with their evidence. The peer's words come only `withContent`, for the auditor. */
export class DossierReader {
  readonly #database: Database;
  readonly #tenant: string;
  readonly #withContent: boolean;
  readonly #policiesRead = new Set<string>();

  constructor(database: Database, tenant: string, withContent: boolean) {
    this.#database = database;
    this.#tenant = tenant;
    this.#withContent = withContent;
  }

  /** Up to the census's last record, so that it ends however fast new ones come. */
  async *pages({ last_id: lastId }: Census): AsyncGenerator<Page> {
    if (lastId === null) return;
    for (let coming: Promise<Page> | undefined = this.page(FIRST_ID, lastId); coming !== undefined; ) {
      const page: Page = await coming;
      const reached = page.dossiers.at(-1)?.record.quarantine_id ?? lastId;
      // The server reads the next page while the caller works on this one. A failure is thrown when it is awaited.
      coming = reached === lastId ? undefined : this.page(idAfter(reached), lastId);
      coming?.catch(() => {});
      yield page;
    }
  }

  async page(firstId: string, lastId: string): Promise<Page> {
    for (let namedBefore = ''; ; ) {
      const dossiers = await this.#dossiers(firstId, lastId);
      const named = headsNamed(dossiers);
      const heads = await call<SharedBlob>(this.#database, 'read_heads', [this.#tenant, named]);
      // A sweep may have erased records and their heads between the two reads. If so, the page reads differently now.
      const isSettled = heads.length === named.length || named.join() === namedBefore;
      if (isSettled) return { dossiers, heads, policies: await this.#newPolicies(dossiers) };
      namedBefore = named.join();
    }
  }

  async #dossiers(firstId: string, lastId: string): Promise<Dossier[]> {
    const hasContent = this.#withContent;
    const name = hasContent ? 'read_whole_dossiers' : 'read_dossiers';
    const values = [this.#tenant, firstId, lastId, PAGE_ROWS, PAGE_BYTES];
    const rows = await call<Dossier['parts'] & Pick<Dossier, 'record' | 'moves'>>(this.#database, name, values);
    return rows.map((row) => ({ record: row.record, moves: row.moves, parts: row, hasContent }));
  }

  async #newPolicies(dossiers: readonly Dossier[]): Promise<SharedBlob[]> {
    const policies: SharedBlob[] = [];
    for (const digest of dossiers.flatMap(policiesNamed)) {
      if (this.#policiesRead.has(digest)) continue;
      this.#policiesRead.add(digest);
      policies.push(...(await this.#database.query<SharedBlob>(READ_POLICY, [digest])));
    }
    return policies;
  }
}

/** A page of one record, or of none. */
export function readOne(database: Database, { tenant, id }: RecordRef, withContent: boolean): Promise<Page> {
  return new DossierReader(database, tenant, withContent).page(id, id);
}
