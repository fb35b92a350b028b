import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { A2A_KEYS } from '../../lib/a2a/keys.js';
import { readBody } from '../../lib/a2a/read.js';
import { AirlockError } from '../../lib/json/error.js';
import { hasSharedData, sharedPath } from '../support/shared-data.js';

const message = (fields: object = {}): any => ({
  messageId: 'm-1',
  role: 'ROLE_USER',
  parts: [{ text: 'hello' }],
  ...fields,
});
const withPart = (part: unknown) => message({ parts: [part] });
const rpc = (method: string, params: unknown): any => ({ jsonrpc: '2.0', id: 1, method, params });
const task = (fields: object = {}): any => ({ id: 't-1', status: { state: 'TASK_STATE_WORKING' }, ...fields });

function refusal(value: unknown, options = {}): AirlockError {
  try {
    readBody(value as any, options);
  } catch (error) {
    expect(error).toBeInstanceOf(AirlockError);
    return error as AirlockError;
  }
  throw new Error('The body was read');
}

describe('one message in every dialect', () => {
  const url = 'https://files.example/a.pdf';
  const pdf = 'application/pdf';
  const current = message({
    parts: [{ text: 'hello' }, { data: { n: 2 } }, { raw: 'aGk=', mediaType: pdf }, { url, mediaType: pdf }],
  });
  const tagged = message({
    kind: 'message',
    role: 'user',
    parts: [
      { kind: 'text', text: 'hello' },
      { kind: 'data', data: { n: 2 } },
      { kind: 'file', file: { bytes: 'aGk=', mimeType: pdf } },
      { kind: 'file', file: { uri: url, mimeType: pdf } },
    ],
  });
  const proto = {
    message_id: 'm-1',
    task_id: null,
    role: 1,
    content: [
      { text: 'hello', file: null, data: null },
      { data: { data: { n: 2 } } },
      { file: { file_with_bytes: 'aGk', mime_type: 'Application/PDF; x=1' } },
      { file: { fileWithUri: url, mimeType: pdf } },
    ],
  };

  test.each([
    ['bare', current],
    ['1.0-jsonrpc', rpc('SendMessage', { message: current })],
    ['1.0-rest', { message: current }],
    ['0.3-jsonrpc', rpc('message/stream', { message: tagged })],
    ['0.3-rest', { message: proto }],
  ] as const)('%s', (dialect, value) => {
    const body = readBody(value);
    expect(body).toMatchObject({ kind: 'message', dialect, direction: 'request', taskId: null, final: true });
    expect(body.items.map(({ origin, isRequest, part }) => [origin, isRequest, part])).toEqual([
      ['parts[0]', true, { type: 'text', mediaType: 'text/plain', text: 'hello' }],
      ['parts[1]', false, { type: 'data', mediaType: 'application/json', data: { n: 2 } }],
      ['parts[2]', false, { type: 'bytes', mediaType: pdf, bytes: Buffer.from('hi') }],
      ['parts[3]', false, { type: 'url', mediaType: pdf, url }],
    ]);
    expect(readBody(value, { dialect })).toEqual(body);
  });
});

test('only the top-level user message of a request makes requests', () => {
  const asks = (value: any, options = {}) => readBody(value, options).items.some((item) => item.isRequest);
  expect(asks(message())).toBe(true);
  expect(readBody(message({ role: 'ROLE_AGENT' })).direction).toBe('response');
  expect(asks(message({ role: 'ROLE_AGENT' }), { direction: 'request' })).toBe(false);
  expect(asks(message(), { direction: 'response' })).toBe(false);
  expect(asks({ message: message() }, { direction: 'push' })).toBe(false);
  expect(asks({ jsonrpc: '2.0', id: 1, result: { message: message() } })).toBe(false);
  expect(asks(task({ history: [message()], status: { message: message() } }))).toBe(false);
});

test('a list of tasks names the origin of everything in it', () => {
  const artifacts = [{ artifactId: 'a', name: 'quote', description: 'fares', parts: [{ data: null }] }];
  const body = readBody({
    tasks: [task({ status: { state: 6, message: message() }, artifacts, history: [message()] })],
  });
  expect(body.tasks).toEqual([{ id: 't-1', contextId: null, state: 'input-required', artifactIds: ['a'] }]);
  expect(body.items.map((item) => [item.origin, item.isPart])).toEqual([
    ['tasks[0].status.state', false],
    ['tasks[0].status.message.parts[0]', true],
    ['tasks[0].artifacts[0].name', false],
    ['tasks[0].artifacts[0].description', false],
    ['tasks[0].artifacts[0].parts[0]', true],
    ['tasks[0].history[0].parts[0]', true],
  ]);
});

test('events say whether a stream may end with them', () => {
  const update = (state: string, more = {}) =>
    readBody({ status_update: { task_id: 't', status: { state }, ...more } });
  expect(update('TASK_STATE_WORKING').final).toBe(false);
  expect(update('TASK_STATE_WORKING', { final: true }).final).toBe(true);
  expect(update('TASK_STATE_CANCELLED').tasks?.[0]?.state).toBe('canceled');
  expect(update('TASK_STATE_AUTH_REQUIRED').final).toBe(true);
  expect(readBody({ artifactUpdate: { taskId: 't', artifact: { artifactId: 'a' }, last_chunk: true } })).toMatchObject({
    chunk: { artifactId: 'a', append: false, last: true },
    final: false,
  });
});

test.each([
  { jsonrpc: '2.0', id: null, error: { code: 7, message: 'no' } },
  { error: { code: 7, status: 'NOT_FOUND', message: 'no' } },
  { code: 7, message: 'no' },
])('reads the error %j', (value) => {
  const body = readBody(value as any);
  expect(body).toMatchObject({ kind: 'error', errorCode: 7, direction: 'response' });
  expect(body.items.map((item) => item.origin)).toEqual(['error.code', 'error.message']);
});

test('a call has no items', () => {
  expect(readBody(rpc('tasks/get', { id: 't-1' }))).toMatchObject({ kind: 'call', taskId: 't-1', items: [] });
  expect(readBody({ jsonrpc: '2.0', id: 1, result: null }).kind).toBe('call');
});

test.each([
  ['parts[0]', withPart({ text: null })],
  ['parts[0].text', withPart({ text: {} })],
  ['parts[0]', withPart({ text: 'a', data: {} })],
  ['parts[0].kind', withPart({ kind: 'data', text: 'a' })],
  ['parts[0]', withPart({ url: 'not a url' })],
  ['parts[0].file', withPart({ file: { bytes: 'aGk=', uri: 'https://a.example/' } })],
  ['parts[0].mediaType', withPart({ text: 'a', mediaType: 'say this' })],
  ['parts[0].mediaType', withPart({ text: 'a', mediaType: 'text/plain', media_type: 'text/html' })],
  ['parts', message({ parts: [] })],
  ['parts', message({ content: [{ text: 'other' }] })],
  ['role', message({ role: 'system' })],
  ['role', message({ role: 0 })],
  ['messageId', message({ messageId: '' })],
  ['taskId', message({ task_id: 'two words' })],
  ['taskId', message({ taskId: 'a', task_id: 'a' })],
  ['contextId', message({ contextId: 'c'.repeat(257) })],
  ['contextId', message({ contextId: 'c\n' })],
  ['referenceTaskIds', message({ referenceTaskIds: ['é'] })],
  ['message', message({ message: message() })],
  ['task', { message: message(), task: task() }],
  ['task.status.state', { task: task({ status: { state: 'sleepy' } }) }],
  ['params.message', rpc('message/send', { message: message() })],
  ['params.id', rpc('GetTask', { id: 'two words' })],
  ['id', { ...rpc('GetTask', {}), id: {} }],
  ['', { ...rpc('GetTask', {}), result: {} }],
  ['', { hello: 1 }],
  ['', 'text'],
])('refuses at "%s": %j', (path, value) => {
  expect(refusal(value)).toMatchObject({ code: 'invalid_message', path });
});

test.each([withPart({ url: 'file:///notes.txt' }), rpc('Other', {}), [rpc('GetTask', {})], { skills: [] }])(
  'does not support %j',
  (value) => expect(refusal(value).code).toBe('unsupported_message'),
);

test('the envelope keeps only checked settings, and only when asked for', () => {
  const configuration = { history_length: '2', returnImmediately: true, note: 'words' };
  const body = rpc('SendMessage', { message: message(), configuration, tenant: 'other' });
  expect(readBody(body).envelope).toBeUndefined();
  const fields = { configuration: { historyLength: 2, returnImmediately: true } };
  expect(readBody(body, { envelope: true }).envelope).toEqual({ rpcId: 1, method: 'SendMessage', fields });
  for (const params of [
    { pageSize: -1 },
    { status: 'words' },
    { status: [[1]] },
    { token: 'a\r\nb' },
    { url: 'here' },
    { pageToken: 'a b' },
  ]) {
    expect(refusal(rpc('ListTasks', params), { envelope: true }).path).toBe(`params.${Object.keys(params)[0]}`);
  }
});

test('holds a body to the dialect and direction given', () => {
  refusal({ message: message() }, { dialect: '1.0-jsonrpc' });
  refusal({ message: message() }, { dialect: '0.3-rest' });
  refusal({ message: message() }, { dialect: 'bare' });
  refusal({ task: task() }, { direction: 'request' });
  refusal(rpc('SendMessage', { message: message() }), { direction: 'push' });
});

test('accepts exactly the base64 that a pattern does', () => {
  const pattern = /^(?:[\w+/-]{4})*(?:[\w+/-]{2}(?:==)?|[\w+/-]{3}=?)?$/;
  const unit = fc.constantFrom(...'AAQz9+/-_== \n!Ł');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 9 }), (raw) => {
      if (pattern.test(raw)) readBody(withPart({ raw }));
      else refusal(withPart({ raw }));
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test('any value in any field is read or refused, and never quoted', () => {
  const value = fc.oneof(fc.constant('MARKER text'), fc.constant({ MARKER: 1 }), fc.jsonValue({ maxDepth: 1 }));
  fc.assert(
    fc.property(fc.nat(), fc.constantFrom(...A2A_KEYS), value, (place, key, replacement) => {
      const artifact = { artifactId: 'a', parts: [{ file: { bytes: '' } }] };
      const result = { task: task({ artifacts: [artifact], history: [message()] }) };
      const body = { jsonrpc: '2.0', id: 1, result };
      const { status, history } = result.task;
      const places = [body, result, result.task, status, artifact, artifact.parts[0], history[0], history[0].parts[0]];
      places[place % places.length][key] = replacement;
      try {
        readBody(body);
      } catch (error) {
        expect(error).toBeInstanceOf(AirlockError);
        expect((error as Error).message).not.toContain('MARKER');
      }
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test.skipIf(!hasSharedData)('reads each captured body in the dialect and direction that its name gives', () => {
  const names = readdirSync(sharedPath('wire')).filter((name) => /\.(jsonrpc|rest)\..*json$/.test(name));
  expect(names.length).toBeGreaterThan(30);
  for (const name of names) {
    const [version, binding, , direction] = name.split('.');
    const dialect: any = `${version === 'v1' ? '1.0' : '0.3'}-${binding}`;
    const value = JSON.parse(readFileSync(sharedPath('wire', name), 'utf8'));
    const guessed = readBody(value);
    expect(guessed.direction, name).toBe(direction);
    expect(readBody(value, { dialect }).items, name).toEqual(guessed.items);
  }
});

test('a data part reads the same with and without the dialect that is found for it', () => {
  const value = { message: { messageId: 'm', role: 'user', parts: [{ data: { data: { seats: 2 } } }] } };
  const found = readBody(value);
  expect(found.dialect).toBe('0.3-rest');
  expect(found).toEqual(readBody(value, { dialect: found.dialect }));
});
