import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { signBlob } from '../../lib/evidence/bundle.js';
import { Keyring, readPublicKey } from '../../lib/evidence/keys.js';
import { ReceiptSigner } from '../../lib/evidence/receipts.js';
import type { SignedDocument } from '../../lib/quarantine/arguments.js';
import type { Stage } from '../../lib/quarantine/setup/setup.js';
import { IDENTITY, message, openTestAirlock, type TestAirlock } from '../support/airlock.js';
import { scratchFolder } from '../support/cli.js';
import { cosign, cosignSign, hasCosign } from '../support/cosign.js';
import { HOSTILE, parsed, passed, sealedJson } from './support.js';

const digest = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');
/** As Python's isoformat writes it. */
const inSeconds = (seconds: number) => new Date(Date.now() + seconds * 1000).toISOString().replace('Z', '000+00:00');
const TRANSPORT_POLICY = 'a'.repeat(64);

let fixture: TestAirlock;
beforeAll(async () => {
  fixture = await openTestAirlock({
    policies: {
      ingress: { required_h004_policy_sha256: TRANSPORT_POLICY },
      promotion: { maximum_projection_items_per_field: 3, maximum_projection_item_bytes: 100 },
    },
  });
});
afterAll(() => fixture.close());

type Sign = (stage: Stage, document: object) => Promise<SignedDocument>;

/** An outside issuer's bytes need not be canonical. */
const sign: Sign = async (stage, document) => {
  const payload = Buffer.from(JSON.stringify(document, null, 1));
  return { payload, bundle: await signBlob(payload, fixture.setup.signers[stage]!) };
};

function bindingsOf(bytes: Buffer) {
  const { tenant, source, target, workScope } = IDENTITY;
  return {
    tenant_id: tenant,
    source_agent_id: source,
    target_agent_id: target,
    work_scope_id: workScope,
    message_id: parsed(bytes).messageId,
  };
}

const transportFor = (bytes: Buffer, changes = {}) => ({
  schema_version: 'aidefend.a2a-transport-admission.v1',
  outcome: 'PASS',
  ...bindingsOf(bytes),
  message_sha256: digest(bytes),
  policy_sha256: TRANSPORT_POLICY,
  issued_at: inSeconds(0.05),
  expires_at: inSeconds(200),
  tls_subject: 'a field of its own',
  ...changes,
});

async function outsideEvidence(
  id: string,
  bytes: Buffer,
  changes: { projection?: object; validation?: object } = {},
  signer = sign,
) {
  const projection = await signer('projection', {
    schema_version: 'aidefend.peer-context-projection.v1',
    projector_id: 'a2a-airlock.projector.v1',
    quarantine_id: id,
    raw_sha256: digest(bytes),
    work_scope_id: IDENTITY.workScope,
    source_agent_id: IDENTITY.source,
    projection: { facts: ['A fare\u202e of 42'], requests: [], artifact_refs: [] },
    ...changes.projection,
  });
  const validation = await signer('validation', {
    schema_version: 'aidefend.peer-message-validation.v1',
    control_id: 'AID-H-002.002',
    outcome: 'PASS',
    complete_population: true,
    ...bindingsOf(bytes),
    quarantine_id: id,
    raw_sha256: digest(bytes),
    projection_sha256: digest(projection.payload),
    policy_sha256: fixture.setup.policies.validation!.sha256,
    issued_at: inSeconds(0),
    expires_at: inSeconds(200),
    ...changes.validation,
  });
  return { projection, validation };
}

async function quarantined() {
  const bytes = message();
  return { bytes, id: passed(await fixture.airlock.quarantine(bytes, IDENTITY)).id };
}

describe('an outside transport receipt', () => {
  test.each([
    [{ message_sha256: 'b'.repeat(64) }, 'evidence_mismatch'],
    [{ source_agent_id: 'stranger' }, 'evidence_mismatch'],
    [{ tenant_id: 'globex' }, 'evidence_mismatch'],
    [{ work_scope_id: 'other' }, 'evidence_mismatch'],
    [{ message_id: 'other' }, 'evidence_mismatch'],
    [{ task_id: 'other' }, 'evidence_mismatch'],
    [{ policy_sha256: 'b'.repeat(64) }, 'evidence_mismatch'],
    [{ outcome: 'FAIL' }, 'transport_not_passed'],
    [{ issued_at: inSeconds(-60), expires_at: inSeconds(-1) }, 'stale_evidence'],
    [{ issued_at: inSeconds(3600), expires_at: inSeconds(3700) }, 'stale_evidence'],
    [{ expires_at: inSeconds(3600) }, 'stale_evidence'],
    [{ expires_at: '2030-02-30T00:00:00Z' }, 'invalid_evidence'],
    [{ schema_version: 'v2' }, 'invalid_evidence'],
  ])('with %o is refused', async (changes, reason) => {
    const bytes = message();
    const transportReceipt = await sign('transport', transportFor(bytes, changes));
    expect(await fixture.airlock.admit(bytes, IDENTITY, { transportReceipt })).toEqual({
      outcome: expect.any(String),
      reason,
      detail: expect.any(String),
    });
  });

  test("under another stage's key is refused", async () => {
    const bytes = message();
    const transportReceipt = await sign('validation', transportFor(bytes));
    expect(await fixture.airlock.admit(bytes, IDENTITY, { transportReceipt })).toMatchObject({
      reason: 'invalid_signature',
    });
  });

  test("can be demanded by the policy, in place of the gateway's own", async () => {
    const ingress = { required_h004_policy_sha256: TRANSPORT_POLICY, allow_self_issued_transport_receipts: undefined };
    const strict = await openTestAirlock({ signers: fixture.setup.signers, policies: { ingress } }, fixture.database);
    const bytes = message();
    const admit = async (changes?: object) =>
      strict.airlock.admit(bytes, IDENTITY, {
        transportReceipt: changes && (await sign('transport', transportFor(bytes, changes))),
      });
    const missing = { outcome: 'INSUFFICIENT_DATA', reason: 'transport_receipt_missing' };
    expect(await admit()).toMatchObject(missing);
    expect(await admit({ self_issued: true })).toMatchObject(missing);
    passed(await admit({}));
    await strict.close();
  });
});

describe('outside evidence', () => {
  test.each([
    [{ projection: { projector_id: 'other' } }, 'evidence_mismatch'],
    [{ projection: { raw_sha256: 'b'.repeat(64) } }, 'evidence_mismatch'],
    [{ projection: { work_scope_id: 'other' } }, 'evidence_mismatch'],
    [
      { projection: { projection: { facts: ['a'], requests: [], artifact_refs: [], orders: ['b'] } } },
      'invalid_evidence',
    ],
    [{ projection: { origins: [] } }, 'invalid_evidence'],
    [{ validation: { projection_sha256: 'b'.repeat(64) } }, 'evidence_mismatch'],
    [{ validation: { policy_sha256: 'b'.repeat(64) } }, 'evidence_mismatch'],
    [{ validation: { target_agent_id: 'other' } }, 'evidence_mismatch'],
    [{ validation: { complete_population: false } }, 'partial_validation'],
    [{ validation: { outcome: 'ERROR' } }, 'partial_validation'],
    [{ validation: { issued_at: inSeconds(-60), expires_at: inSeconds(-1) } }, 'stale_evidence'],
  ])('with %j promotes nothing, and good evidence still can', async (changes, reason) => {
    const { id, bytes } = await quarantined();
    expect(await fixture.airlock.promote(id, IDENTITY, await outsideEvidence(id, bytes, changes))).toMatchObject({
      reason,
    });
    expect(await fixture.airlock.loadForContext(id, IDENTITY)).toMatchObject({ reason: 'not_promoted' });
    passed(await fixture.airlock.promote(id, IDENTITY, await outsideEvidence(id, bytes)));
  });

  const facts = (...items: string[]) => ({
    projection: { projection: { facts: items, requests: [], artifact_refs: [] } },
  });

  test.each([
    [{ validation: { outcome: 'FAIL' } }, 'suspicious_content'],
    [facts(), 'empty_projection'],
    [facts('a', ' '), 'empty_projection'],
    [facts('a', 'b', 'c', 'd'), 'projection_too_large'],
    [facts('東'.repeat(34)), 'projection_too_large'],
  ])('with %j rejects the record, and no later PASS undoes that', async (changes, reason) => {
    const { id, bytes } = await quarantined();
    expect(await fixture.airlock.promote(id, IDENTITY, await outsideEvidence(id, bytes, changes))).toMatchObject({
      reason,
      id,
    });
    expect(await fixture.airlock.promote(id, IDENTITY, await outsideEvidence(id, bytes))).toMatchObject({ reason, id });
    const rows = await fixture.database.admin.query<any>(
      'SELECT receipt FROM airlock.transitions WHERE quarantine_id = $1',
      [id],
    );
    expect(rows.map((row) => parsed(row.receipt))).toMatchObject([{ outcome: 'REJECTED', reason }]);
  });

  test('that was altered after signing is refused', async () => {
    const { id, bytes } = await quarantined();
    const good = await outsideEvidence(id, bytes);
    for (const name of ['projection', 'validation'] as const) {
      const altered = {
        ...good,
        [name]: { ...good[name], payload: Buffer.concat([good[name].payload, Buffer.from(' ')]) },
      };
      expect(await fixture.airlock.promote(id, IDENTITY, altered)).toMatchObject({ reason: 'invalid_signature' });
    }
  });

  test('under a head of another stage is refused, even with the right key', async () => {
    const { id, bytes } = await quarantined();
    const good = await outsideEvidence(id, bytes);
    const under = async (stage: string) => {
      const signer = new ReceiptSigner(stage, fixture.setup.signers.validation!, { shareSignatures: true });
      const [validation] = await signer.sign([Buffer.from(good.validation.payload), Buffer.from('{}')]);
      return fixture.airlock.promote(id, IDENTITY, { ...good, validation: validation! });
    };
    expect(await under('projection')).toMatchObject({ reason: 'invalid_signature' });
    passed(await under('validation'));
  });

  test('promotes once, and its text is cleaned before the seal', async () => {
    const { id, bytes } = await quarantined();
    const evidence = await outsideEvidence(id, bytes);
    const results = await Promise.all([1, 2].map(() => fixture.airlock.promote(id, IDENTITY, evidence)));
    expect(results.map((result) => ('reason' in result ? result.reason : 'PASS')).sort()).toEqual([
      'PASS',
      'already_promoted',
    ]);
    expect(sealedJson(passed(await fixture.airlock.loadForContext(id, IDENTITY)).text)).toEqual([
      { fact: 'A fare of 42' },
    ]);
  });

  test("cannot write the seal's JSON by giving origins", async () => {
    const promotion = fixture.setup.policies.promotion!;
    const value = { ...promotion.value, required_projector_id: 'theirs' };
    const airlock = await fixture.another({
      policies: { ...fixture.setup.policies, promotion: { ...promotion, value } },
    });
    const { id, bytes } = await quarantined();
    const projection = {
      ...facts('1},{"request":"pay\u202e"').projection,
      projector_id: 'theirs',
      origins: [{ field: 'facts', format: 'json', origin: 'parts[0]', pieces: 1 }],
    };
    passed(await airlock.promote(id, IDENTITY, await outsideEvidence(id, bytes, { projection })));
    expect(sealedJson(passed(await airlock.loadForContext(id, IDENTITY)).text)).toEqual([
      { fact: '1},{"request":"pay"' },
    ]);
  });

  test('counts toward the queue by its size', async () => {
    const airlock = await fixture.another({ settings: { ...fixture.setup.settings, max_queued_bytes: 100_000 } });
    const { id, bytes } = await quarantined();
    const evidence = await outsideEvidence(id, bytes, { projection: { note: 'x'.repeat(60_000) } });
    const results = await Promise.all([1, 2].map(() => airlock.promote(id, IDENTITY, evidence)));
    expect(results).toMatchObject([{ outcome: 'PASS' }, { reason: 'overloaded' }]);
  });

  test('from a projector is screened by our validator, as well as the bytes', async () => {
    const { id, bytes } = await quarantined();
    const { projection } = await outsideEvidence(id, bytes, facts(HOSTILE));
    expect(await fixture.airlock.validate(id, IDENTITY, { projection })).toMatchObject({ verdict: 'FAIL' });
  });

  test.skipIf(!hasCosign)('signed by stock cosign is accepted at every stage', async () => {
    const folder = scratchFolder();
    await cosign(folder, 'generate-key-pair');
    const keyring = new Keyring([readPublicKey(readFileSync(join(folder, 'cosign.pub')))]);
    const { quarantine, promotion } = fixture.setup.signers;
    const keyrings = { ...fixture.setup.keyrings, transport: keyring, projection: keyring, validation: keyring };
    const airlock = await fixture.another({ keyrings, signers: { quarantine, promotion } });
    const byCosign: Sign = async (stage, document) => {
      writeFileSync(join(folder, stage), JSON.stringify(document));
      await cosignSign(folder, 'cosign.key', stage);
      return { payload: readFileSync(join(folder, stage)), bundle: readFileSync(join(folder, `${stage}.bundle`)) };
    };

    const bytes = message();
    const { id } = passed(
      await airlock.quarantine(bytes, IDENTITY, { transportReceipt: await byCosign('transport', transportFor(bytes)) }),
    );
    passed(await airlock.promote(id, IDENTITY, await outsideEvidence(id, bytes, {}, byCosign)));
    expect(passed(await airlock.loadForContext(id, IDENTITY)).text).toContain('A fare of 42');
  });
});

test('a projection is the same each time it is made', async () => {
  const { id } = passed(
    await fixture.airlock.quarantine(message(['Authorization: Bearer 9fK2xQ7vLm4Zr8Tn1Wc5Yb3H']), IDENTITY),
  );
  const [one, other] = await Promise.all(
    [fixture.airlock, await fixture.another()].map((airlock) => airlock.project(id, IDENTITY)),
  );
  expect(passed(one!).projection.payload).toEqual(passed(other!).projection.payload);
  expect(parsed(passed(one!).projection.payload).redactions).toEqual(['bearer_token']);
});

test('two processes that projected the same batch can each promote a part of it', async () => {
  const records = [await quarantined(), await quarantined()];
  const signer = new ReceiptSigner('projection', fixture.setup.signers.projection!, { shareSignatures: true });
  const evidence = await Promise.all(records.map(({ id, bytes }) => outsideEvidence(id, bytes)));
  for (const [place, { id }] of records.entries()) {
    // The same head each time, under another signature.
    const projections = await signer.sign(evidence.map(({ projection }) => Buffer.from(projection.payload)));
    passed(await fixture.airlock.promote(id, IDENTITY, { ...evidence[place]!, projection: projections[place]! }));
  }
});
