// A marker in each place where a peer can put text must come out inside a seal, or not at all.
import { format, inspect } from 'node:util';
import { ListTasksRequest } from '@a2a-js/sdk';
import { trace } from '@opentelemetry/api';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { openTestAirlock, type TestAirlock } from '../support/airlock.js';
import { hasOpenssl, Pki } from '../support/pki.js';
import { agentSite } from './site.js';
import {
  ask,
  bystander,
  collect,
  guardedAgent,
  INJECTION,
  PEERS,
  post,
  rpc,
  SEAL,
  serve,
  WIRES,
  type Wire,
} from './support.js';

const pki = new Pki();
const spans = new InMemorySpanExporter();
const logs: string[] = [];
let opened: TestAirlock;

const EVERYTHING = { depth: null, maxStringLength: null, maxArrayLength: null, breakLength: Number.POSITIVE_INFINITY };
const dump = (value: unknown) => inspect(value, EVERYTHING);
const markersIn = (text: string) => [...new Set(text.match(/(?<=zebra)\w*/gi))].sort();
const sealedMarkers = (value: unknown) => markersIn(dump(value).match(SEAL)?.join() ?? '');
const looseMarkers = (value: unknown) => markersIn(dump(value).replace(SEAL, ''));

beforeAll(async () => {
  trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(spans)] }));
  for (const level of ['log', 'info', 'warn', 'error', 'debug'] as const) {
    vi.spyOn(console, level).mockImplementation((...words) => void logs.push(format(...words)));
  }
  opened = await openTestAirlock({ peers: PEERS });
});
afterEach(() => {
  const recorded = spans
    .getFinishedSpans()
    .map(({ name, attributes, events, status }) => [name, attributes, events, status]);
  expect(recorded.length).toBeGreaterThan(0);
  expect(markersIn(dump([recorded, logs]))).toEqual([]);
});
afterAll(() => {
  pki.remove();
  return opened.close();
});

const extras = {
  metadata: { zebraMetadataKey: 'zebraMetadata' },
  extensions: ['urn:zebraExtension'],
  zebraUnknownKey: 'zebraUnknown',
};

/** Bodies as a peer of this version and binding would write them. */
function bodies([version, binding]: Wire) {
  const isTagged = version === '0.3' && binding === 'JSONRPC';
  const isProto = version === '0.3' && !isTagged;
  const tag = (kind: string, object: object) => (isTagged ? { kind, ...object } : object);
  const [url, name, type] = [
    'https://files.example/zebraUrl',
    'zebraFilename.pdf',
    'application/pdf; a=zebraMediaType',
  ];
  const data = { zebraKey: 'zebraValue' };
  const file = { [isTagged ? 'uri' : 'fileWithUri']: url, name, mimeType: type };
  const parts = (text: string) => [
    tag('text', { text, ...extras }),
    tag('data', { data: isProto ? { data } : data }),
    version === '1.0' ? { url, filename: name, mediaType: type } : tag('file', { file }),
  ];
  const message = (role: string, text: string) =>
    tag('message', {
      messageId: crypto.randomUUID(),
      role: isTagged ? role : `ROLE_${role.toUpperCase()}`,
      [isProto ? 'content' : 'parts']: parts(text),
      ...extras,
    });
  const status = (state: string) => ({
    state: isTagged ? state : `TASK_STATE_${state.toUpperCase()}`,
    timestamp: 'zebraTimestamp',
    message: message('agent', 'zebraStatus'),
  });
  const artifact = {
    artifactId: 'a',
    name: 'zebraName',
    description: 'zebraDescription',
    parts: parts('zebraArtifact'),
    ...extras,
  };
  const ids = { taskId: 't', contextId: 'c', ...extras };
  const history = [message('user', 'zebraHistory')];
  const task = tag('task', {
    id: 't',
    contextId: 'c',
    status: status('working'),
    artifacts: [artifact],
    history,
    ...extras,
  });
  const arm = (name: string, object: object) => (isTagged ? object : { [name]: object });
  const events = [
    arm('task', task),
    arm('artifactUpdate', tag('artifact-update', { ...ids, artifact, lastChunk: true })),
    arm('statusUpdate', tag('status-update', { ...ids, status: status('working') })),
  ];
  const error = { code: 404, message: 'zebraError', status: 'zebraErrorStatus', details: [{ reason: 'zebraReason' }] };
  return { isTagged, isProto, message, task, arm, events, error };
}

describe.each(WIRES)('A2A %s over %s', (...wire) => {
  const [version, binding] = wire;
  const { isTagged, isProto, message, task, arm, events, error } = bodies(wire);

  test('from the caller to the executor', async () => {
    const hook = await bystander();
    const { app, executor, stored, refusals } = guardedAgent(opened.airlock, { pushUrls: [hook.url] });
    const origin = await serve(app);
    const push = {
      url: hook.url,
      token: 'zebraToken',
      authentication: { scheme: 'zebraScheme', credentials: 'zebraSecret' },
    };
    const pushName = isTagged ? 'pushNotificationConfig' : isProto ? 'pushNotification' : 'taskPushNotificationConfig';
    const configuration = { acceptedOutputModes: ['text/zebramode'], [pushName]: push, blocking: true, ...extras };
    const send = (sent: object, more = {}) => {
      const params = { message: sent, configuration, tenant: 'zebraTenant', ...extras };
      const headers = {
        'a2a-version': version,
        'a2a-extensions': 'urn:zebraHeader',
        'user-agent': 'zebraAgent',
        ...more,
      };
      return binding === 'JSONRPC'
        ? post(
            `${origin}/rpc?note=zebraQuery`,
            { ...rpc(isTagged ? 'message/send' : 'SendMessage', params), ...extras },
            headers,
          )
        : post(`${origin}/rest/${isProto ? 'v1' : 'zebraPath'}/message:send?tenant=zebraQuery`, params, headers);
    };
    const answers = [
      await send(message('user', 'A task: zebraText')),
      await send(message('user', 'Now throw: zebraText')),
      await send(message('user', `zebraRefused ${INJECTION}`)),
      await send({ ...message('user', 'Hello'), role: 'zebraRole' }),
      await send({ ...message('user', 'Hello'), contextId: 'zebraId with spaces' }),
      await send(message('user', 'Hello'), { 'a2a-version': 'zebraVersion' }),
      await send(message('user', 'Hello'), { 'content-type': 'text/zebraType' }),
    ];
    expect([executor.runs.length, refusals.length]).toEqual([2, 5]);
    expect(sealedMarkers(executor.runs)).toEqual(expect.arrayContaining(['Text', 'Key', 'Value', 'Url', 'Filename']));
    expect(looseMarkers(executor.runs)).toEqual([]);
    expect(stored.length).toBeGreaterThan(0);
    expect(markersIn(dump([stored, refusals, answers.map(({ text }) => text)]))).toEqual([]);
  });

  test.skipIf(!hasOpenssl)('from the agent to the caller', async () => {
    let answer: (id: unknown) => [status: number, type: string, body: string];
    const listener = async (request: any, response: any) => {
      const [status, type, body] = answer(JSON.parse(Buffer.concat(await request.toArray()).toString() || '{}').id);
      response.writeHead(status, 'zebraStatusLine', {
        'content-type': `${type}; a=zebraType`,
        'retry-after': 'zebraHeader',
      });
      response.end(body);
    };
    const card = { name: 'zebraCardName', description: 'zebraCard', version: 'zebraCardVersion' };
    const client = await (await (await agentSite(pki, wire, listener, card)).peer(opened.airlock)).createClient();

    const isRpc = binding === 'JSONRPC';
    const result = (id: unknown, value: object) =>
      JSON.stringify(isRpc ? { jsonrpc: '2.0', id, result: value, ...extras } : value);
    const failure = (id: unknown) =>
      JSON.stringify(isRpc ? { jsonrpc: '2.0', id, error } : isProto ? error : { error });
    const seen: unknown[] = [await client.getAgentCard()];
    const call = async (reply: typeof answer, act: () => Promise<unknown>) => {
      answer = reply;
      seen.push(await act().catch((thrown) => thrown));
    };
    const send = () => client.sendMessage(ask('Hello'));
    const json = 'application/json';
    await call((id) => [200, json, result(id, arm('message', message('agent', 'zebraText')))], send);
    await call((id) => [200, json, result(id, arm('task', task))], send);
    await call(
      (id) => [200, json, result(id, task)],
      () => client.getTask({ id: 't', tenant: '' }),
    );
    await call((id) => [404, json, failure(id)], send);
    await call(() => [502, 'text/html', '<p>zebraPage</p>'], send);
    await call(() => [200, json, '{"zebraBroken": zebraBroken'], send);
    await call((id) => [200, json, result(id, arm('message', message('agent', `zebraRefused ${INJECTION}`)))], send);
    const config = { id: 'c', taskId: 't', url: 'https://zebraPushUrl.example/', token: 'zebraToken' };
    const legacyConfig = { name: 'tasks/t/pushNotificationConfigs/c', taskId: 't', pushNotificationConfig: config };
    await call(
      (id) => [200, json, result(id, version === '1.0' ? config : legacyConfig)],
      () => client.getTaskPushNotificationConfig({ id: 'c', taskId: 't', tenant: '' }),
    );
    expect(seen.at(-1)).toMatchObject({ id: 'c' });
    if (version === '1.0') {
      await call(
        (id) => [200, json, result(id, { tasks: [task, task], ...extras })],
        () => client.listTasks(ListTasksRequest.fromJSON({})),
      );
    }
    const streamed: unknown[] = [];
    const sse = (id: unknown) =>
      [...events.map((event) => result(id, event)), failure(id)].map(
        (data) => `: zebraComment\nid: zebraEventId\nevent: zebraEvent\ndata: ${data}\n\n`,
      );
    await call(
      (id) => [200, 'text/event-stream', sse(id).join('')],
      () => collect(client.sendMessageStream(ask('Hello')), streamed),
    );

    expect(streamed).toHaveLength(3);
    expect(sealedMarkers(seen.at(-1))).toContain('Error');
    const projected = [
      'Card',
      'Text',
      'Key',
      'Value',
      'Url',
      'Status',
      'Name',
      'Description',
      'Artifact',
      'History',
      'Error',
    ];
    expect(sealedMarkers(seen)).toEqual(expect.arrayContaining(projected));
    expect(looseMarkers([seen, streamed])).toEqual([]);
  });
});
