import { type Static, Type } from '@sinclair/typebox';
import type { Database } from '../database/database.js';
import { defineDocument } from '../evidence/document.js';
import { Exact } from './schema.js';

const ExportSchema = Exact({
  kind: Type.Literal('discovery_decision'),
  tenant: Type.String(),
  id: Type.String(),
  payload: Type.String(),
  bundle: Type.String(),
  inputs: Type.Array(Type.String()),
});
export const ExportDocument = defineDocument(ExportSchema);

/** One decision and all its inputs. Bytes are base64. */
export type ExportedDecision = Static<typeof ExportSchema>;

interface DecisionRow {
  readonly id: string;
  readonly position: string;
  readonly payload: Uint8Array;
  readonly bundle: Uint8Array;
  readonly inputs: string[];
}

const PAGE_ROWS = 200;
const READ_PAGE = `SELECT decision_id::text AS id, decided_at::text AS position, payload, bundle, inputs
  FROM airlock.discovery_decisions WHERE tenant_id = $1 AND (decided_at, decision_id) > ($2::text::timestamptz, $3::uuid)
  ORDER BY decided_at, decision_id LIMIT ${PAGE_ROWS}`;
const READ_INPUTS = `SELECT bytes FROM airlock.discovery_inputs WHERE tenant_id = $1 AND sha256 = ANY ($2::text[])
  ORDER BY sha256`;

const base64 = (bytes: Uint8Array): string => Buffer.from(bytes).toString('base64');

/** A tenant's decisions, oldest first. Needs the auditor's login. */
export async function* exportDecisions(database: Database, tenant: string): AsyncGenerator<ExportedDecision> {
  let after = ['-infinity', '00000000-0000-0000-0000-000000000000'];
  for (;;) {
    const rows = await database.query<DecisionRow>(READ_PAGE, [tenant, ...after]);
    for (const { id, position, payload, bundle, inputs: digests } of rows) {
      const stored = await database.query<{ bytes: Uint8Array }>(READ_INPUTS, [tenant, digests]);
      const inputs = stored.map(({ bytes }) => base64(bytes));
      yield { kind: 'discovery_decision', tenant, id, payload: base64(payload), bundle: base64(bundle), inputs };
      after = [position, id];
    }
    if (rows.length < PAGE_ROWS) return;
  }
}
