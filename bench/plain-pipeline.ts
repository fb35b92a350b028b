// The pipeline's yardstick: what a capable engineer would write in plain Node in a day.
// Pooled connections, prepared statements, in-process ES256, one signature and one statement per step.
// It does less than the product: lenient parsing, no screening, no roles, no single use.
import crypto from 'node:crypto';
import pg from 'pg';
import { stringify as canonical } from 'safe-stable-stringify';

type Query = (name: string, text: string, values: unknown[]) => Promise<pg.QueryResultRow>;

const { privateKey, publicKey } = crypto.generateKeyPairSync('ec', { namedCurve: 'P-256' });
const sha256 = (bytes: Buffer | string): string => crypto.hash('sha256', bytes);

function sign(document: object): [Buffer, Buffer] {
  const payload = Buffer.from(canonical(document));
  const base64Signature = crypto.sign('sha256', payload, privateKey).toString('base64');
  return [payload, Buffer.from(JSON.stringify({ base64Signature }))];
}

function verify(payload: Buffer, bundle: Buffer): Record<string, unknown> {
  const signature = Buffer.from(JSON.parse(String(bundle)).base64Signature, 'base64');
  if (!crypto.verify('sha256', payload, publicKey, signature)) throw new Error('bad signature');
  return JSON.parse(String(payload));
}

async function pass(query: Query, raw: Buffer): Promise<void> {
  const message = JSON.parse(String(raw));
  const digest = sha256(raw);
  const id = crypto.randomUUID();
  const now = new Date().toISOString();
  const bound = {
    quarantine_id: id,
    tenant_id: 'acme',
    source_agent_id: 'booker',
    target_agent_id: 'desk',
    message_id: message.messageId,
    work_scope_id: 'trip-1',
    task_id: message.taskId,
    context_id: message.contextId,
    raw_sha256: digest,
    policy_sha256: digest,
    issued_at: now,
    expires_at: now,
  };

  const transport = sign({ ...bound, outcome: 'PASS' });
  verify(...transport);
  const held = sign({ ...bound, transport_sha256: sha256(transport[0]), nonce: crypto.randomUUID() });
  await query(
    'hold',
    `INSERT INTO plain (id, tenant, source, message_id, raw_sha256, raw, held, held_bundle)
    VALUES ($1, 'acme', 'booker', $2, $3, $4, $5, $6)`,
    [id, message.messageId, digest, raw, String(held[0]), held[1]],
  );
  let row = await query('held', 'SELECT state, raw_sha256, held, held_bundle FROM plain WHERE id = $1', [id]);
  if (canonical(row.held) !== String(held[0])) throw new Error('read-back differs');

  const projection = {
    facts: message.parts.map((part: { text?: string; data?: unknown }) => part.text ?? canonical(part.data)),
    requests: [],
    artifact_refs: [],
  };
  const projected = sign({ ...bound, projection });
  const validated = sign({ ...bound, outcome: 'PASS', projection_sha256: sha256(projected[0]) });
  verify(...projected);
  verify(...validated);
  row = await query('held', 'SELECT state, raw_sha256, held, held_bundle FROM plain WHERE id = $1', [id]);
  verify(Buffer.from(canonical(row.held)), row.held_bundle);
  const fragment = canonical({
    quarantine_id: id,
    role: 'peer_data',
    trust: 'peer_untrusted',
    authority: 'none',
    projection,
  });
  const promoted = sign({
    ...bound,
    fragment_sha256: sha256(fragment),
    evidence: [...validated, ...projected].map(sha256),
    nonce: crypto.randomUUID(),
  });
  await query(
    'promote',
    `UPDATE plain SET state = 'PROMOTED', fragment = $2, validation = $3, validation_bundle = $4,
    projection = $5, projection_bundle = $6, promoted = $7, promoted_bundle = $8 WHERE id = $1 AND state = 'QUARANTINED'`,
    [id, fragment, ...validated, ...projected, String(promoted[0]), promoted[1]],
  );
  row = await query(
    'promoted',
    `SELECT state, fragment, validation, validation_bundle, projection, projection_bundle,
    promoted, promoted_bundle FROM plain WHERE id = $1`,
    [id],
  );
  if (canonical(row.fragment) !== fragment) throw new Error('read-back differs');

  row = await query('load', 'SELECT state, fragment, promoted, promoted_bundle FROM plain WHERE id = $1', [id]);
  const receipt = verify(Buffer.from(canonical(row.promoted)), row.promoted_bundle);
  if (receipt.fragment_sha256 !== sha256(canonical(row.fragment))) throw new Error('fragment differs');
}

/** Messages a second. */
export async function runPlainPipeline(url: string, message: Buffer, count: number, inFlight: number): Promise<number> {
  const pool = new pg.Pool({ connectionString: url, max: Math.min(inFlight, 16) });
  const query: Query = async (name, text, values) => (await pool.query({ name, text, values })).rows[0];
  await pool.query(`DROP TABLE IF EXISTS plain; CREATE TABLE plain (
  id uuid PRIMARY KEY, tenant text, source text, message_id text, state text DEFAULT 'QUARANTINED',
  raw_sha256 text, raw bytea, held jsonb, held_bundle bytea, fragment jsonb, validation bytea, validation_bundle bytea,
  projection bytea, projection_bundle bytea, promoted jsonb, promoted_bundle bytea, UNIQUE (tenant, source, message_id))`);
  const template = JSON.parse(String(message));
  const waiting = Array.from({ length: count }, () =>
    Buffer.from(JSON.stringify({ ...template, messageId: crypto.randomUUID() })),
  );

  const start = performance.now();
  await Promise.all(
    Array.from({ length: inFlight }, async () => {
      while (waiting.length > 0) await pass(query, waiting.pop() as Buffer);
    }),
  );
  const perSecond = (count * 1000) / (performance.now() - start);
  await pool.query('DROP TABLE plain');
  await pool.end();
  return perSecond;
}
