import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import type { Database } from '../../lib/database/database.js';
import { Keyring } from '../../lib/evidence/keys.js';
import { AirlockError } from '../../lib/json/error.js';
import { Airlock } from '../../lib/quarantine/airlock.js';
import { settingsOf } from '../../lib/quarantine/setup/config.js';
import { initialize } from '../../lib/quarantine/setup/init.js';
import { DEFAULT_SETTINGS } from '../../lib/quarantine/setup/setup.js';
import { IDENTITY, message, openTestAirlock, type TestAirlock } from '../support/airlock.js';
import { scratchFolder } from '../support/cli.js';
import { hasPostgres, startCluster } from '../support/cluster.js';
import { admitAndLoad, passed } from './support.js';

let fixture: TestAirlock;
beforeAll(async () => {
  fixture = await openTestAirlock();
});
afterAll(() => fixture.close());

/** An airlock whose promotion key is in a KMS that answers as `behave` lets it. */
function withKms(behave: () => Promise<unknown>, settings = {}) {
  const { signers } = fixture.setup;
  const promotion = {
    publicKey: signers.promotion!.publicKey,
    sign: (payload: Uint8Array) => behave().then(() => signers.promotion!.sign(payload)),
  };
  return fixture.another({ signers: { ...signers, promotion }, settings: { ...fixture.setup.settings, ...settings } });
}

function latch() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, wait: () => opened };
}

test('a full queue refuses at once, and takes work again when it empties', async () => {
  const { open, wait } = latch();
  const airlock = await withKms(wait, { max_queued_bytes: 50_000 });
  const body = () => message(['x '.repeat(10_000)]);
  const queued = [airlock.admit(body(), IDENTITY), airlock.admit(body(), IDENTITY)];
  expect(await airlock.admit(body(), IDENTITY)).toMatchObject({ outcome: 'ERROR', reason: 'overloaded' });
  open();
  for (const result of await Promise.all(queued)) passed(result);
  passed(await airlock.admit(body(), IDENTITY));
});

test('a stalled KMS meets the deadline, and a retry elsewhere finishes the same record', async () => {
  const airlock = await withKms(latch().wait, { timeout_ms: 300 });
  const bytes = message();
  expect(await airlock.admit(bytes, IDENTITY)).toMatchObject({ outcome: 'ERROR', reason: 'deadline_exceeded' });
  await airlock.close();
  const { id } = passed(await fixture.airlock.admit(bytes, IDENTITY));
  passed(await fixture.airlock.loadForContext(id, IDENTITY));
});

test('a failing KMS releases nothing until it recovers', async () => {
  let isDown = true;
  const airlock = await withKms(() => (isDown ? Promise.reject(new Error('PEER-TEXT')) : Promise.resolve()));
  const bytes = message();
  const failed = await airlock.admit(bytes, IDENTITY);
  expect(failed).toMatchObject({
    outcome: 'ERROR',
    reason: 'signer_failed',
    detail: expect.not.stringContaining('PEER'),
  });
  expect(await airlock.loadForContext(failed.id!, IDENTITY)).toMatchObject({ reason: 'not_promoted' });
  isDown = false;
  expect(await airlock.admit(bytes, IDENTITY)).toMatchObject({ outcome: 'PASS', id: failed.id, duplicate: true });
});

test('messages that wait together share one signature, unless a setting says not to', async () => {
  for (const [share_signatures, expected] of [
    [true, 1],
    [false, 50],
  ] as const) {
    const sign = vi.fn(async () => {});
    const airlock = await withKms(sign, { share_signatures });
    await Promise.all(Array.from({ length: 50 }, () => admitAndLoad(airlock, message())));
    expect(sign).toHaveBeenCalledTimes(expected);
  }
});

test('a setting given as undefined keeps its default', () => {
  expect(settingsOf({}, { settings: { timeout_ms: undefined } })).toEqual(DEFAULT_SETTINGS);
});

test('only a window of bytes is in the stages at once, and the rest follow', async () => {
  const { open, wait } = latch();
  const sign = vi.fn(wait);
  const airlock = await withKms(sign, { max_queued_bytes: 16 * 1024 * 1024 });
  const identity = { ...IDENTITY, tenant: 'windowed' };
  const calls = Array.from({ length: 10 }, () => airlock.admit(message(['x '.repeat(50_000)]), identity));
  await vi.waitFor(() => expect(sign).toHaveBeenCalled(), { timeout: 30_000 });
  expect(await fixture.database.admin.query(`SELECT FROM airlock.records WHERE tenant_id = 'windowed'`)).toHaveLength(
    2,
  );
  open();
  for (const result of await Promise.all(calls)) passed(result);
});

test('small messages do not wait behind large ones', async () => {
  const { open, wait } = latch();
  const { signers } = fixture.setup;
  const sign = vi.fn(async (payload: Uint8Array) => {
    if (payload.length > 100_000) await wait();
    return signers.projection!.sign(payload);
  });
  const airlock = await fixture.another({ signers: { ...signers, projection: { ...signers.projection!, sign } } });
  const large = [1, 2, 3].map(() => airlock.admit(message(['x '.repeat(150_000)]), IDENTITY));
  await vi.waitFor(() => expect(sign).toHaveBeenCalledTimes(3), { timeout: 30_000 });
  passed(await airlock.admit(message(), IDENTITY));
  open();
  for (const result of await Promise.all(large)) passed(result);
});

test('a fragment can still be revoked after its quarantine key was, and nothing more is promoted', async () => {
  const bytes = message();
  const { id } = passed(await fixture.airlock.admit(message(), IDENTITY));
  const waiting = passed(await fixture.airlock.quarantine(bytes, IDENTITY));
  const airlock = await fixture.another({ keyrings: { ...fixture.setup.keyrings, quarantine: new Keyring([]) } });
  passed(await airlock.revoke(id, IDENTITY));
  expect(await airlock.loadForContext(id, IDENTITY)).toMatchObject({ reason: 'revoked' });
  expect(await airlock.project(waiting.id, IDENTITY)).toMatchObject({ reason: 'stored_evidence_invalid' });
});

test('a call that is aborted while it waits stores and spends nothing', async () => {
  const { id } = passed(await fixture.airlock.admit(message(), IDENTITY));
  const bytes = message();
  const controller = new AbortController();
  const { signal } = controller;
  const calls = [
    fixture.airlock.admit(bytes, IDENTITY, { signal }),
    fixture.airlock.loadForContext(id, IDENTITY, { signal }),
  ];
  controller.abort();
  expect(await Promise.all(calls)).toMatchObject([{ reason: 'aborted' }, { reason: 'aborted' }]);
  expect(await fixture.airlock.admit(bytes, IDENTITY, { signal })).toMatchObject({ reason: 'aborted' });
  expect(await fixture.airlock.admit(bytes, IDENTITY)).toMatchObject({ duplicate: false });
  passed(await fixture.airlock.loadForContext(id, IDENTITY));
});

test('close waits for the calls in flight, and refuses new ones', async () => {
  const { open, wait } = latch();
  const airlock = await withKms(wait);
  const order: string[] = [];
  const admitting = airlock.admit(message(), IDENTITY).then(({ outcome }) => order.push(outcome));
  const closing = airlock.close().then(() => order.push('closed'));
  expect(await airlock.admit(message(), IDENTITY)).toMatchObject({ outcome: 'ERROR', reason: 'closed' });
  open();
  await Promise.all([admitting, closing]);
  expect(order).toEqual(['PASS', 'closed']);
});

test('a load whose reply is lost on the way back is asked for again', async () => {
  const real = fixture.database.as('assembler');
  let replies = 0;
  const assembler: Database = {
    ...real,
    async query(sql, values) {
      const rows = await real.query<any>(sql, values);
      if (replies++ === 0) throw new AirlockError('database_unavailable', 'cut');
      return rows;
    },
  };
  const airlock = await fixture.another({ databases: { ...fixture.setup.databases, assembler } });
  expect(await admitAndLoad(airlock, message())).toMatchObject({ repeated: false });
  expect(replies).toBe(2);
});

describe.skipIf(!hasPostgres)('a lost database', () => {
  test('gives an ERROR, loses nothing acknowledged, and needs no restart of the gateway', async () => {
    const cluster = await startCluster();
    try {
      const airlock = await Airlock.open(
        await initialize(scratchFolder(), { adminUrl: cluster.url, peers: [IDENTITY] }),
      );
      const { id } = passed(await airlock.admit(message(), IDENTITY));
      cluster.stop('immediate');
      const unavailable = { outcome: 'ERROR', reason: 'database_unavailable' };
      expect(await airlock.admit(message(), IDENTITY)).toMatchObject(unavailable);
      expect(await airlock.loadForContext(id, IDENTITY)).toMatchObject(unavailable);
      cluster.start();
      passed(await airlock.loadForContext(id, IDENTITY));
      await admitAndLoad(airlock, message());
      await airlock.close();
    } finally {
      cluster.remove();
    }
  });
});
