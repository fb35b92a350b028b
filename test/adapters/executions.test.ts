import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { Executions } from '../../lib/adapters/inbound/executions.js';
import { Gateway, type GatewayOptions, type GuardedListener, guard } from '../../lib/adapters/node.js';
import { openTestAirlock, type TestAirlock } from '../support/airlock.js';
import { authenticate, guardedAgent, PEERS, post, rpc, serve, userMessage } from './support.js';

let opened: TestAirlock;
beforeAll(async () => {
  opened = await openTestAirlock({ peers: PEERS });
});
afterAll(() => opened.close());

const poll = <Value>(read: () => Value) => expect.poll(read, { timeout: 30_000 });
const newCall = (text = 'Hold two seats') => rpc('SendMessage', { message: userMessage(text) });
/** What the passing of time does to the executions of a process that has died. */
const lapse = () => opened.database.admin.query("UPDATE airlock.executions SET lease_until = now() - interval '1 s'");
const idsOf = (executions: { id: string }[]) => executions.map(({ id }) => id);

async function start(listener: GuardedListener, options: Partial<GatewayOptions> = {}) {
  const gateway = new Gateway({ airlock: opened.airlock, target: 'desk', authenticate, ...options });
  onTestFinished(() => gateway.close());
  return { gateway, url: await serve(guard(gateway, listener, () => {})) };
}

test('copies of a message that race over two gateways run once', async () => {
  let runs = 0;
  const listener: GuardedListener = (_, response) => response.end(`run ${++runs}`);
  const urls = [(await start(listener)).url, (await start(listener, { airlock: await opened.another() })).url];
  const call = newCall();
  const answers = await Promise.all(Array.from({ length: 20 }, (_, index) => post(urls[index % 2]!, call)));
  expect(runs).toBe(1);
  for (const { reason, text } of answers)
    expect(reason ?? text).toMatch(/^(run 1|execution_running|already_executed)$/);
  await poll(async () => (await post(urls[0]!, call)).reason).toBe('already_executed');
});

test('a run keeps its lease after its peer has hung up, and its answer is kept for the retry', async () => {
  let finish: (() => void) | undefined;
  let id = '';
  const { url, gateway } = await start(
    (_, response, { content }) => {
      id = content!.id;
      finish = () => content!.remember({ booked: true });
      response.socket!.destroy();
    },
    { leaseMs: 600 },
  );
  const call = newCall();
  await expect(post(url, call)).rejects.toThrow();
  await lapse();
  await poll(async () => idsOf(await gateway.interrupted('acme'))).not.toContain(id);
  await poll(async () => (await post(url, call)).reason).toBe('execution_running');
  finish!();
  await poll(async () => (await post(url, call)).json.result).toEqual({ booked: true });
});

test('a crash during a run is reported to the peer and the operator, and not run again', async () => {
  const held: [ServerResponse, string][] = [];
  const listener: GuardedListener = (_, response, { content }) => held.push([response, content!.id]);
  const [first, second] = [await start(listener), await start(listener)];
  const call = newCall();
  post(first.url, call).catch(() => {});
  await poll(() => held).toHaveLength(1);
  await first.gateway.close();
  const running = await post(second.url, call);
  expect([running.status, running.reason, running.headers.get('retry-after')]).toEqual([409, 'execution_running', '1']);

  await lapse();
  expect((await post(second.url, call)).reason).toBe('execution_interrupted');
  expect(await second.gateway.interrupted('acme')).toContainEqual({ id: held[0]![1], taskId: null, started: true });
  expect(await second.gateway.interrupted('other')).toEqual([]);
  expect(held).toHaveLength(1);
});

test('a crash between the load and the executor is retried, and the first process can no longer start', async () => {
  const [first, second] = [guardedAgent(opened.airlock), guardedAgent(opened.airlock)];
  let resume: (() => Promise<void>) | undefined;
  let id = '';
  const stalled = await serve(
    guard(first.gateway, (request, response, { content }) => {
      id = content!.id;
      resume = () => first.gateway.jsonRpc(request, response);
    }),
  );
  const call = newCall();
  const late = post(stalled, call);
  await poll(() => id).not.toBe('');
  await first.gateway.close();
  await lapse();
  expect(await second.gateway.interrupted('acme')).toContainEqual({ id, taskId: null, started: false });

  expect((await post(`${await serve(second.app)}/rpc`, call)).text).toContain('Fare is 42');
  const log = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  await resume!();
  expect((await late).text).toContain('was not run');
  expect([first.executor.runs.length, second.executor.runs.length]).toEqual([0, 1]);
  expect(idsOf(await second.gateway.interrupted('acme'))).not.toContain(id);
});

test('a handler that throws is reported, and one that releases is run again', async () => {
  let runs = 0;
  const { url } = await start((_, response, { content }) => {
    if (++runs === 1) content!.release();
    if (runs < 3) throw new Error('secret');
    response.end();
  });
  const call = newCall();
  expect(await post(url, call)).toMatchObject({ status: 500, text: '' });
  await poll(async () => (await post(url, call)).reason).toBe('execution_interrupted');
  expect(runs).toBe(2);
});

test('an end that the database refused is written again', async () => {
  const real = opened.database.as('runtime');
  let isDown = false;
  const flaky = {
    ...real,
    query: (sql: string, values: any) => (isDown ? Promise.reject(new Error()) : real.query<any>(sql, values)),
  };
  const executions = new Executions(flaky, 90, true);
  const id = randomUUID();
  const claim: any = await executions.claim('acme', id);
  isDown = true;
  claim.execution.end('done', '"first"');
  await sleep(5);
  isDown = false;
  await poll(() => executions.claim('acme', id)).toEqual({
    status: 'done',
    taskId: null,
    reply: Buffer.from('"first"'),
  });
  await executions.close();
});

test('only the operator erases, and a retry after that is still not run', async () => {
  let runs = 0;
  const { url, gateway } = await start((_, response, { content }) => {
    content!.remember({ run: ++runs });
    response.end();
  });
  const call = newCall();
  await post(url, call);
  await gateway.close();
  await lapse();
  const erase = "SELECT airlock.erase_executions('acme', now())";
  for (const sql of [erase, 'DELETE FROM airlock.executions', 'SELECT reply FROM airlock.executions']) {
    await expect(opened.database.as('runtime').query(sql)).rejects.toMatchObject({ code: 'database_denied' });
  }
  await opened.database.as('operator').query(erase);
  expect(await opened.database.admin.query('SELECT 1 FROM airlock.executions')).toEqual([]);
  expect((await post(url, call)).reason).toBe('execution_interrupted');
  expect(runs).toBe(1);
});
