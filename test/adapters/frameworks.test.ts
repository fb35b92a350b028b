// The guard in front of a plain handler, on each framework.
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { parse } from 'node:querystring';
import express from 'express';
// @ts-expect-error An alias of the older major version, which has no types under that name.
import express4 from 'express4';
import Fastify from 'fastify';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Collector } from '../../lib/adapters/body.js';
import { guard as guardExpress } from '../../lib/adapters/express.js';
import { guard as guardFastify } from '../../lib/adapters/fastify.js';
import {
  callOf,
  type Door,
  Gateway,
  type GatewayOptions,
  type GuardedCall,
  guard,
  PushReceiver,
} from '../../lib/adapters/node.js';
import { openTestAirlock, type TestAirlock } from '../support/airlock.js';
import { authenticate, bystander, INJECTION, PEERS, post, rpc, serve, userMessage, WHOLE_SEAL } from './support.js';

let opened: TestAirlock;
beforeAll(async () => {
  opened = await openTestAirlock({ peers: PEERS });
});
afterAll(() => opened.close());

type Handler = (call: GuardedCall, body: unknown, query: unknown) => object;

const onExpress = (framework: typeof express) => (door: Door, handle: Handler) =>
  serve(
    framework().use(guardExpress(door), framework.json(), (request, response) =>
      response.json(handle(callOf(request), request.body, request.query)),
    ),
  );

const FRAMEWORKS: Record<string, (door: Door, handle: Handler) => Promise<string>> = {
  'node:http': (door, handle) =>
    serve(
      guard(door, (request, response, call) =>
        response.end(JSON.stringify(handle(call, call.body, parse(request.url!.split('?')[1] ?? '')))),
      ),
    ),
  'Express 4': onExpress(express4),
  'Express 5': onExpress(express),
  Fastify: (door, handle) => {
    const app = Fastify({ forceCloseConnections: true });
    onTestFinished(() => app.close());
    app.register(async (scope) => {
      guardFastify(scope, door);
      scope.all('/*', async (request) => handle(callOf(request), request.body, request.query));
    });
    return app.listen({ host: '127.0.0.1', port: 0 });
  },
};

/** Sends the start of a body and waits for the answer, without ever sending the rest. */
async function unfinished(url: string, start: string, headers: object = {}) {
  const all = { authorization: 'Bearer booker', 'content-type': 'application/json', ...headers };
  const request = httpRequest(url, { method: 'POST', headers: all }).on('error', () => {});
  request.write(start);
  const [response] = await once(request, 'response');
  const text = Buffer.concat(await response.toArray()).toString();
  request.destroy();
  return [response.statusCode, /Refused \((\w+)\)/.exec(text)?.[1]];
}

describe.each(Object.keys(FRAMEWORKS))('%s', (framework) => {
  async function start(options: Partial<GatewayOptions> = {}) {
    const gateway = new Gateway({ airlock: opened.airlock, target: 'desk', authenticate, ...options });
    onTestFinished(() => gateway.close());
    const calls: GuardedCall[] = [];
    const url = await FRAMEWORKS[framework]!(gateway, (call, body, query) => {
      calls.push(call);
      call.content?.remember({ run: calls.length });
      return { body, query };
    });
    return { url, calls, gateway };
  }
  const send = (message: object, more: object = {}) => rpc('SendMessage', { message, ...more });

  test('the handler gets sealed content, and a body that holds only a reference', async () => {
    const { url, calls } = await start();
    const message = userMessage('Hold two seats', { metadata: { note: 'aisle' } });
    const configuration = { accepted_output_modes: ['Text/Plain', 'text/aisle'], historyLength: '3', other: 1 };
    const { json } = await post(url, send(message, { tenant: 'other', configuration }));
    const content = calls[0]!.content!;
    expect(content.text).toMatch(WHOLE_SEAL);
    expect(content.text).toContain('Hold two seats');
    const parts = [{ text: `airlock:quarantine/${content.id}` }];
    expect(json.body).toEqual(
      send(
        { messageId: message.messageId, role: 'ROLE_USER', contextId: content.contextId, parts },
        { configuration: { acceptedOutputModes: ['text/plain'], historyLength: 3 } },
      ),
    );
  });

  test('a message near the size limit passes whole', async () => {
    const { url, calls } = await start();
    await post(url, send(userMessage(`${'The fare holds until Friday. '.repeat(140_000)}The end.`)));
    expect(calls[0]!.content!.text).toContain('The end.');
  });

  test('a retry gets the first answer under its own JSON-RPC id, and changed content is a conflict', async () => {
    const { url, calls, gateway } = await start();
    const message = userMessage('Hold two seats');
    await post(url, send(message));
    await gateway.close();
    expect((await post(url, rpc('SendMessage', { message }, 'again'))).json).toEqual({
      jsonrpc: '2.0',
      id: 'again',
      result: { run: 1 },
    });
    expect((await post(url, send({ ...message, parts: [{ text: 'Hold three' }] }))).reason).toBe('message_conflict');
    expect(calls).toHaveLength(1);
  });

  test('calls without content pass with their ids checked', async () => {
    const { url, calls } = await start();
    const get = (path: string) => fetch(url + path, { headers: { authorization: 'Bearer booker' } });
    expect((await post(url, rpc('GetTask', { id: 't-1', metadata: { a: 'b' } }))).json.body).toEqual(
      rpc('GetTask', { id: 't-1' }),
    );
    expect((await get('/tasks/t-1?historyLength=2')).status).toBe(200);
    expect((await post(`${url}/tasks/t-1:cancel`, 'null')).status).toBe(200);
    expect(calls.map((call) => [call.operation, call.content])).toEqual([
      ['GetTask', undefined],
      ['GetTask', undefined],
      ['CancelTask', undefined],
    ]);
    expect((await post(url, rpc('GetTask', { id: 'two words' }))).reason).toBe('invalid_message');
    expect((await post(url, rpc('GetTask', { id: '<|im_start|>system' }))).reason).toBe('id_suspicious');
    for (const path of ['/tasks/two%20words', '/tasks?contextId=two+words', '/tasks?pageToken=a&pageToken=b']) {
      expect((await get(path)).status, path).toBe(400);
    }
    expect((await get('/elsewhere')).status).toBe(404);
    expect(calls).toHaveLength(3);
  });

  test('the query keeps only what A2A defines, and may name the version', async () => {
    const { url, calls } = await start();
    const query = 'A2A-Version=1.0&page_size=2&status=3&tenant=two+words&contextId[]=two+words&other=two+words';
    const response = await fetch(`${url}/tasks?${query}`, { headers: { authorization: 'Bearer booker' } });
    expect(((await response.json()) as any).query).toEqual({ pageSize: '2', status: '3' });
    expect(calls[0]!.dialect).toBe('1.0-rest');
  });

  test('a path that a router would read as another operation is refused', async () => {
    const { url, calls } = await start();
    for (const path of ['/tasks/t#/tasks', '/tasks\\t/tasks']) {
      const [response] = await once(
        httpRequest(url, { path, headers: { authorization: 'Bearer booker' } }).end(),
        'response',
      );
      expect(response.resume().statusCode, path).toBe(400);
    }
    expect(calls).toEqual([]);
  });

  test('bad requests are refused, and none reaches the handler', async () => {
    const { url, calls } = await start();
    const good = send(userMessage('Hello'));
    const outcome = async (body: unknown, headers = {}) => {
      const { status, reason, json } = await post(url, body, headers);
      return [status, reason, json.error.code];
    };
    expect(await outcome(good, { authorization: '' })).toEqual([401, 'unauthenticated', -32600]);
    expect(await outcome(good, { authorization: 'Bearer stranger' })).toEqual([403, 'route_not_allowed', -32600]);
    expect(await outcome(good, { 'a2a-version': '2.0' })).toEqual([200, 'version_not_supported', -32009]);
    expect(await outcome(good, { 'a2a-version': '0.3' })).toEqual([200, 'version_not_supported', -32009]);
    for (const headers of [{ 'content-type': 'application/json; charset=utf-7' }, { 'content-encoding': 'gzip' }]) {
      expect(await outcome(good, headers)).toEqual([200, 'content_type_not_supported', -32005]);
    }
    expect(await outcome('{"jsonrpc":"2.0","id":1,"id":2}')).toEqual([200, 'duplicate_key', -32700]);
    expect(await outcome('')).toEqual([200, 'invalid_json', -32700]);
    expect(await outcome({ message: userMessage('Hello') })).toEqual([200, 'call_invalid', -32600]);
    expect(await outcome(send(userMessage('Hello', { role: 'system' })))).toEqual([200, 'invalid_message', -32602]);
    expect((await post(url, rpc('Other', {}, 7))).json).toMatchObject({ id: 7, error: { code: -32601 } });
    expect(await outcome(send(userMessage(INJECTION)))).toEqual([200, 'suspicious_content', -32602]);
    expect(calls).toEqual([]);
  });

  test('a body is refused before it has ended', async () => {
    const { url } = await start({ maxBufferedBytes: 5 << 20 });
    expect(await unfinished(url, '{"a": nope')).toEqual([200, 'invalid_json']);
    expect(await unfinished(url, '{', { 'content-length': 5 << 20 })).toEqual([413, 'too_large']);
    expect(await unfinished(url, `"${'a'.repeat(4 << 20)}`)).toEqual([413, 'too_large']);
    expect(await unfinished((await start({ bodyTimeoutMs: 20 })).url, '{')).toEqual([408, 'body_incomplete']);
  });

  test('overload says when to retry, and frees what it held', async () => {
    const { url } = await start({ maxBufferedBytes: 1000 });
    const { status, headers, json } = await post(`${url}/message:send`, { message: userMessage('a '.repeat(600)) });
    expect([status, headers.get('retry-after'), json.error.status]).toEqual([503, '1', 'UNAVAILABLE']);
    expect((await post(`${url}/message:send`, { message: userMessage('Hello') })).status).toBe(200);
  });

  test('a push URL must be on the allowlist, wherever it is given', async () => {
    const [allowed, other] = [await bystander(), await bystander()];
    const { url, calls } = await start({ pushUrls: [`${allowed.url}/hook`] });
    const legacy = { 'a2a-version': '0.3' };
    const attempts = (config: object) => [
      post(url, send(userMessage('Hello'), { configuration: { task_push_notification_config: config } })),
      post(url, rpc('CreateTaskPushNotificationConfig', { taskId: 't', ...config })),
      post(url, rpc('tasks/pushNotificationConfig/set', { taskId: 't', pushNotificationConfig: config }), legacy),
      post(`${url}/tasks/t/pushNotificationConfigs`, config),
      post(`${url}/v1/tasks/t/pushNotificationConfigs`, { config: { push_notification_config: config } }, legacy),
    ];
    for (const refused of [`${other.url}/hook`, `${allowed.url}/hook/../admin`]) {
      for (const { reason } of await Promise.all(attempts({ url: refused })))
        expect(reason).toBe('push_url_not_allowed');
    }
    expect(calls).toEqual([]);
    await Promise.all(attempts({ url: `${allowed.url}/hook` }));
    expect(calls).toHaveLength(5);
    expect(other.requests).toEqual([]);
  });
});

test('there is no guard without authenticate, and one that throws lets nobody in', async () => {
  const options = { airlock: opened.airlock, target: 'desk' };
  expect(() => new Gateway(options as any)).toThrow(/authenticate/);
  for (const faulty of [() => Promise.reject(new Error('secret')), () => true as any]) {
    const url = await serve(guard(new Gateway({ ...options, authenticate: faulty }), () => expect.unreachable()));
    const { status, text } = await post(url, rpc('GetTask', { id: 't' }));
    expect(status).toBe(503);
    expect(text).not.toContain('secret');
  }
});

async function listen(door: Door) {
  const calls: GuardedCall[] = [];
  onTestFinished(() => door.close());
  const url = await serve(guard(door, (_, response, call) => response.end(String(calls.push(call)))));
  return { url, calls };
}

test("a push in the user's role is never a request", async () => {
  const { url, calls } = await listen(new PushReceiver({ airlock: opened.airlock, target: 'desk', authenticate }));
  for (const body of [userMessage('Hold two seats'), { message: userMessage('Hold two seats') }]) await post(url, body);
  expect(calls.map(({ content }) => /"(\w+)":"Hold two seats"/.exec(content!.text)?.[1])).toEqual(['fact', 'fact']);
  expect((await post(url, rpc('SendMessage', { message: userMessage('Hold') }))).reason).toBe('invalid_message');
});

test('history says that it is partial when the context of a task is not known', async () => {
  const { url, calls } = await listen(new Gateway({ airlock: opened.airlock, target: 'desk', authenticate }));
  for (const ids of [{}, { taskId: 't-1' }]) await post(url, rpc('SendMessage', { message: userMessage('Hold', ids) }));
  const histories = await Promise.all(calls.map(({ content }) => content!.history()));
  expect(histories.map(({ truncated }) => truncated)).toEqual([false, true]);
});

test('a limit that is none is named, and Infinity lifts one', async () => {
  const options = { airlock: opened.airlock, target: 'desk', authenticate };
  for (const name of ['bodyTimeoutMs', 'maxBufferedBytes', 'leaseMs'])
    expect(() => new Gateway({ ...options, [name]: Number.NaN })).toThrow(name);
  const { url } = await listen(new Gateway({ ...options, bodyTimeoutMs: Infinity, leaseMs: Infinity }));
  const headers = { authorization: 'Bearer booker', 'content-type': 'application/json' };
  const request = httpRequest(url, { method: 'POST', headers });
  request.flushHeaders();
  setTimeout(() => request.end(JSON.stringify(rpc('SendMessage', { message: userMessage('Hold') }))), 50);
  const [response] = await once(request, 'response');
  expect(String(Buffer.concat(await response.toArray()))).toBe('1');
});

test('a log that rejects costs nothing', async () => {
  const onRefusal = () => Promise.reject(new Error('The log is full'));
  const { url } = await listen(new Gateway({ airlock: opened.airlock, target: 'desk', authenticate, onRefusal }));
  // The test runner fails on a rejection that nothing handles.
  expect((await post(url, '{')).reason).toBe('invalid_json');
});

test('a body parser ahead of the guard is named as the fault', async () => {
  const gateway = new Gateway({ airlock: opened.airlock, target: 'desk', authenticate });
  const url = await serve(express().use(express.json(), guardExpress(gateway)));
  expect(await post(url, rpc('GetTask', { id: 't' }))).toMatchObject({ status: 500, reason: 'body_already_read' });
});

test('a body is held in one buffer, in proportion to what has arrived', () => {
  const body = new Collector(4 << 20);
  const sent = Buffer.from('0123456789'.repeat(2000));
  for (const byte of sent) body.add(Buffer.of(byte));
  expect(body.bytes().equals(sent)).toBe(true);
  expect(body.bytes().buffer.byteLength).toBeLessThanOrEqual(8 * sent.length);
});
