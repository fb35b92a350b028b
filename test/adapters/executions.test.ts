import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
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

test.each(['refuses', 'throws after its peer has left'])(
  'a handler that %s is reported, and not taken for done',
  async (fault) => {
    let id = '';
    const listener: GuardedListener = async (_, response, { content }) => {
      id = content!.id;
      if (fault === 'refuses') return response.writeHead(429).end();
      response.socket!.destroy();
      await once(response, 'close');
      throw new Error('The fare table is down');
    };
    const { url, gateway } = await start(listener, { leaseMs: 600 });
    const call = newCall();
    await post(url, call).catch(() => {});
    const stateOf = 'SELECT state FROM airlock.executions WHERE quarantine_id = $1';
    await poll(() => opened.database.admin.query(stateOf, [id])).toEqual([{ state: 'failed' }]);
    expect((await post(url, call)).reason).toBe('execution_interrupted');
    expect(idsOf(await gateway.interrupted('acme'))).toContain(id);
  },
);

test('a peer that leaves before the SDK has its message can still continue the task', async () => {
  const { gateway, app, executor } = guardedAgent(opened.airlock);
  const url = `${await serve(app)}/rpc`;
  const taskId = (await post(url, newCall('Tell me more'))).json.result.task.id;
  const call = rpc('SendMessage', { message: userMessage('Finish the task', { taskId }) });
  let handled: Promise<void> | undefined;
  const leaving = guard(gateway, (request, response) => {
    response.socket!.destroy();
    handled = once(response, 'close').then(() => gateway.jsonRpc(request, response));
  });
  await expect(post(await serve(leaving), call)).rejects.toThrow();
  await handled;
  await poll(async () => (await post(url, call)).json.result?.task.status.state).toBe('TASK_STATE_COMPLETED');
  expect(executor.runs).toHaveLength(2);
});

test('a message that the SDK refuses is released, and a retry whose task is gone is told that it ran', async () => {
  const [first, second] = [guardedAgent(opened.airlock), guardedAgent(opened.airlock)];
  const [url, otherUrl] = [`${await serve(first.app)}/rpc`, `${await serve(second.app)}/rpc`];
  const opening = newCall('Tell me more');
  const { id: taskId, contextId } = (await post(url, opening)).json.result.task;
  await poll(async () => (await post(otherUrl, opening)).text).toContain('has been run');

  const call = rpc('SendMessage', { message: userMessage('Finish the task', { taskId, contextId }) });
  expect((await post(otherUrl, call)).json.error.code).toBe(-32001);
  await poll(async () => (await post(url, call)).json.result?.task.id).toBe(taskId);
});

test('asking for the interrupted runs reads none of those that ended well', async () => {
  const { admin } = opened.database;
  await admin.query(`INSERT INTO airlock.executions
    SELECT 'busy', id, id, id, now() - interval '1 h', CASE n WHEN 1 THEN 'failed' ELSE 'done' END::airlock.execution_state
    FROM (SELECT n, gen_random_uuid() id FROM generate_series(1, 5000) n) made`);
  await admin.query('ANALYZE airlock.executions');
  const runtime = opened.database.as('runtime');
  const explaining = {
    ...runtime,
    query: (sql: string, values: any) => runtime.query(`EXPLAIN ANALYZE ${sql}`, values),
  };
  const plan = JSON.stringify(await new Executions(explaining as any, 1000, true).interrupted('busy', 1000));
  expect(plan).toContain('executions_unsettled');
  expect(plan).not.toMatch(/Rows Removed by Filter: [1-9]\d\d/);
  expect(await new Executions(runtime, 1000, true).interrupted('busy', 1000)).toHaveLength(1);
});
