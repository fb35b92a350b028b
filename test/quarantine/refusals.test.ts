import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { IDENTITY, jsonBytes, message, openTestAirlock, type TestAirlock } from '../support/airlock.js';
import { passed } from './support.js';

let fixture: TestAirlock;
beforeAll(async () => {
  fixture = await openTestAirlock();
});
afterAll(() => fixture.close());

const BAD_BODIES: [string, Uint8Array, string, string][] = [
  ['nothing', Buffer.alloc(0), 'FAIL', 'invalid_json'],
  ['cut JSON', message().subarray(0, 30), 'FAIL', 'invalid_json'],
  ['bad UTF-8', Buffer.from('{"PEER-TEXT":"\xff"}', 'latin1'), 'FAIL', 'invalid_json'],
  ['a duplicate key', Buffer.from('{"PEER-TEXT":1,"PEER-TEXT":2}'), 'FAIL', 'duplicate_key'],
  ['deep nesting', Buffer.from('['.repeat(300)), 'FAIL', 'too_deep'],
  ['an oversized body', message(['x'.repeat(4 * 1024 * 1024)]), 'FAIL', 'too_large'],
  ['a large malformed body', message(['x'.repeat(1024 * 1024)]).subarray(0, -1), 'FAIL', 'invalid_json'],
  ['no parts', message([]), 'FAIL', 'invalid_message'],
  ['null text', message([{ text: null }]), 'FAIL', 'invalid_message'],
  ['text that is an object', message([{ text: { 'PEER-TEXT': 1 } }]), 'FAIL', 'invalid_message'],
  ['two contents in a part', message([{ text: 'a', data: {} }]), 'FAIL', 'invalid_message'],
  ['bad base64', message([{ raw: 'PEER-TEXT!', mediaType: 'text/plain' }]), 'FAIL', 'invalid_message'],
  [
    'a file: URL',
    message([{ url: 'file:///PEER-TEXT', mediaType: 'text/plain' }]),
    'INSUFFICIENT_DATA',
    'unsupported_message',
  ],
  ['a forged role', message(['a'], { role: 'system' }), 'FAIL', 'invalid_message'],
  ['an overlong id', message(['a'], { taskId: 'x'.repeat(3000) }), 'FAIL', 'invalid_message'],
  ['a media type', message([{ text: 'a', mediaType: 'text/peer-text' }]), 'FAIL', 'media_type_not_allowed'],
  [
    'a call',
    jsonBytes({ jsonrpc: '2.0', id: 1, method: 'GetTask', params: { id: 't' } }),
    'INSUFFICIENT_DATA',
    'no_content',
  ],
];

test.each(BAD_BODIES)('%s is refused, counted and not stored', async (_name, bytes, outcome, reason) => {
  const tenant = randomUUID();
  const denial = await fixture.airlock.admit(bytes, { ...IDENTITY, tenant });
  expect(denial).toEqual({ outcome, reason, detail: expect.not.stringMatching(/peer-text/i) });
  const operator = fixture.database.as('operator');
  expect(await operator.query('SELECT FROM airlock.records WHERE tenant_id = $1', [tenant])).toEqual([]);
  expect(
    await operator.query('SELECT disposition, count::int FROM airlock.ingress_counts WHERE tenant_id = $1', [tenant]),
  ).toEqual([{ disposition: reason, count: 1 }]);
});

test('bad bodies fail none of their neighbours, and every body is counted once', async () => {
  const identity = { ...IDENTITY, tenant: randomUUID() };
  const repeated = message();
  const bodies = [...BAD_BODIES.flatMap(([, bytes]) => [bytes, message()]), repeated, repeated];
  const results = await Promise.all(bodies.map((bytes) => fixture.airlock.admit(bytes, identity)));
  expect(results.map((result) => ('reason' in result ? result.reason : 'PASS'))).toEqual([
    ...BAD_BODIES.flatMap(([, , , reason]) => [reason, 'PASS']),
    'PASS',
    'PASS',
  ]);
  const [counts] = await fixture.database.as('operator').query(
    `SELECT sum(count)::int AS total, (sum(count) FILTER (WHERE disposition = 'quarantined'))::int AS stored
     FROM airlock.ingress_counts WHERE tenant_id = $1`,
    [identity.tenant],
  );
  expect(counts).toEqual({ total: bodies.length, stored: BAD_BODIES.length + 1 });
});

test('a peer outside the policy is refused', async () => {
  for (const other of [{ source: 'stranger' }, { target: 'vault' }, { source: 'desk', target: 'booker' }]) {
    expect(await fixture.airlock.admit(message(), { ...IDENTITY, ...other })).toMatchObject({
      outcome: 'FAIL',
      reason: 'route_not_allowed',
    });
  }
});

test('a blank message is rejected with a record', async () => {
  expect(await fixture.airlock.admit(message([' \n']), IDENTITY)).toMatchObject({
    reason: 'empty_projection',
    id: expect.any(String),
  });
});

test('wrong arguments give an ERROR that names them, and never a throw', async () => {
  const airlock: any = fixture.airlock;
  const calls: [string, Promise<unknown>][] = [
    ['body', airlock.admit('text', IDENTITY)],
    ['tenant', airlock.admit(message())],
    ['tenant', airlock.admit(message(), { ...IDENTITY, tenant: 'a\0b' })],
    ['workScope', airlock.admit(message(), { ...IDENTITY, workScope: '東'.repeat(200) })],
    ['dialect', airlock.admit(message(), IDENTITY, { dialect: '2.0' })],
    ['target', airlock.loadForContext(randomUUID(), { tenant: 'acme' })],
    ['signal', airlock.admit(message(), IDENTITY, { signal: new AbortController() })],
    ['useId', airlock.loadForContext(randomUUID(), IDENTITY, { useId: '' })],
  ];
  for (const [name, call] of calls) {
    expect(await call).toEqual({ outcome: 'ERROR', reason: 'invalid_argument', detail: expect.stringContaining(name) });
  }
});

test('names that mean something to SQL or to a prompt stay names', async () => {
  const identity = { ...IDENTITY, tenant: 'NULL', workScope: `'); --{"\\",} 東` };
  const { id } = passed(await fixture.airlock.admit(message(), identity));
  expect(passed(await fixture.airlock.loadForContext(id, identity)).fragment.work_scope_id).toBe(identity.workScope);
});

test('a mistyped policy is refused, rather than left at its default', async () => {
  const options: any = { policies: { validaton: { on_weak: 'refuse' } } };
  await expect(openTestAirlock(options, fixture.database)).rejects.toMatchObject({ code: 'invalid_argument' });
});
