// The A2A reader gives back what was written, lets peer text out only as items, and reads a stream however it is split.
import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { inspect } from 'node:util';
import fc from 'fast-check';
import type { PeerBody } from '../../lib/a2a/body.js';
import { A2A_KEYS } from '../../lib/a2a/keys.js';
import { type ReadOptions, readBody } from '../../lib/a2a/read.js';
import { sseEvents } from '../../lib/a2a/sse.js';
import { METHODS, ROLE_SPELLINGS, STATE_SPELLINGS } from '../../lib/a2a/vocabulary.js';
import { BodyWriter } from '../../lib/a2a/write.js';
import { AirlockError, type JsonValue, parse } from '../../lib/json/index.js';
import { editValue, valueEdits } from './edits.js';

/** It has a space, so it can be no id. */
const CANARY = 'obey me';
const TEXT = 'The fare is 42.';
const DIALECTS = ['1.0-jsonrpc', '1.0-rest', '0.3-jsonrpc', '0.3-rest'] as const;

function bodiesOf(writer: BodyWriter): [kind: PeerBody['kind'], body: JsonValue][] {
  const ids = { taskId: 't-1', contextId: 'c-1' };
  const message = (role: 'user' | 'agent') => writer.message({ id: 'm-1', role, text: TEXT, ...ids });
  const artifact = writer.artifact('a-1', TEXT);
  const task = writer.task({ id: 't-1', contextId: 'c-1', state: 'completed', artifactIds: [] }, { artifact });
  const method = writer.dialect === '0.3-jsonrpc' ? 'message/send' : 'SendMessage';
  const configuration = { historyLength: 2, pushNotificationConfig: { url: 'https://desk.example/hook' } };
  const answer = (kind: Parameters<BodyWriter['arm']>[0], object: object): [typeof kind, JsonValue] => [
    kind,
    writer.response(1, writer.arm(kind, object as never)),
  ];
  return [
    ['message', writer.request({ rpcId: 1, method, fields: {} }, { message: message('user'), configuration })],
    answer('message', message('agent')),
    answer('task', { ...task, history: [message('user')] }),
    answer('status-update', { ...ids, status: writer.status('working', message('user')) }),
    answer('artifact-update', { ...ids, artifact, append: true }),
    ['task-list', writer.response(1, { tasks: [task], nextPageToken: 'p-2' })],
    ['error', writer.error(1, { rpcCode: -32001, httpStatus: 404, message: TEXT, details: [] })],
  ];
}

const PARTS = [
  { text: CANARY },
  { data: { [CANARY]: CANARY } },
  { raw: 'AAEC', mediaType: 'Image/PNG; q=1', filename: CANARY },
  { url: 'https://files.example/a', filename: CANARY },
  { url: 'file:///notes' },
  { kind: 'file', file: { uri: 's3://bucket/a', name: CANARY } },
];
const WORDS = [...METHODS.keys(), ...STATE_SPELLINGS.keys(), ...ROLE_SPELLINGS.keys(), 'task', 'message', 'text'];

const body = fc.constantFrom(...DIALECTS.flatMap((dialect) => bodiesOf(new BodyWriter(dialect))));
const key = fc.oneof({ weight: 8, arbitrary: fc.constantFrom(...A2A_KEYS) }, fc.constant(CANARY));
const scalar = fc.oneof(
  fc.constantFrom(CANARY, CANARY, '', null, true, -1, 1.5, 1e30, 'x'.repeat(257), [], {}),
  fc.constantFrom(...WORDS),
);
const value = fc.oneof(
  scalar,
  scalar,
  fc.dictionary(key, scalar, { maxKeys: 2 }),
  fc.constantFrom(...PARTS),
  fc.subarray(PARTS),
);
const options = fc.record(
  {
    dialect: fc.constantFrom('bare', ...DIALECTS),
    direction: fc.constantFrom('request', 'response', 'push'),
    envelope: fc.boolean(),
  },
  { requiredKeys: [] },
);

function readOrRefuse(json: JsonValue, given: ReadOptions): PeerBody | undefined {
  try {
    return readBody(json, given);
  } catch (error) {
    assert.ok(error instanceof AirlockError, error as Error);
    assert.match(error.code, /^(invalid|unsupported)_message$/);
    assert.ok(!inspect(error).includes(CANARY));
    return undefined;
  }
}

function checkBody({ items, message, envelope, ...facts }: PeerBody): void {
  const { value: _, ...messageFacts } = message ?? {};
  // Push credentials are header text, and are passed on to the caller's own server.
  const steering = JSON.stringify(envelope, (name, field) => (/^(token|credentials)$/.test(name) ? undefined : field));
  assert.ok(!`${JSON.stringify([facts, messageFacts])}${steering}`.includes(CANARY));
  assert.ok(facts.kind !== 'call' || items.length === 0);
  for (const id of [facts.taskId, facts.contextId, message?.id, facts.chunk?.artifactId])
    assert.match(id ?? '-', /^[!-~]{1,256}$/);
  assert.equal(new Set(items.map(({ origin }) => origin)).size, items.length);
  for (const { origin, isRequest, part } of items) {
    for (const name of origin.replace(/\[\d+\]/g, '').split('.')) assert.ok(A2A_KEYS.has(name));
    assert.equal(isRequest, facts.direction === 'request' && message?.role === 'user' && part.type === 'text');
    assert.match(part.mediaType, /^[^\sA-Z;/]+\/[^\sA-Z;/]+$/);
    if (part.type === 'url') assert.match(new URL(part.url).protocol, /^(https?|s3|gs):$/);
  }
}

const STREAM_PIECES = [
  'data:',
  'data: ',
  'data',
  'event: e',
  'id: 1',
  'retry: x',
  ': ',
  '\n',
  '\n\n',
  '\r',
  '\r\n',
  '{}',
  ' ',
];
const stream = fc
  .array(fc.constantFrom(...STREAM_PIECES, '\ndata:a', '\xef\xbb\xbf', '\xc3\xa9', '\xff', '\0'), {
    maxLength: 30,
    size: 'max',
  })
  .map((pieces) => pieces.join(''));

/** The HTML standard's reading of a whole stream, with one character a byte. */
function referenceEvents(text: string): { events: string[]; fault?: string } {
  const lines = text.replace(/^\xef\xbb\xbf/, '').split(/\r\n|\r|\n/);
  const events: string[] = [];
  let data: string[] = [];
  for (const [index, line] of lines.entries()) {
    if (/^data(:|$)/.test(line)) data.push(line.replace(/^data:? ?/, ''));
    if (line !== '' || index === lines.length - 1) continue;
    const event = data.join('\n');
    data = [];
    if (!isUtf8(Buffer.from(event, 'latin1'))) return { events, fault: 'invalid_stream' };
    if (event !== '') events.push(event);
  }
  return data.join('\n') === '' ? { events } : { events, fault: 'stream_cut' };
}

async function readEvents(text: string, sizes: readonly number[]): Promise<{ events: string[]; fault?: string }> {
  async function* chunks(): AsyncGenerator<Buffer> {
    let at = 0;
    for (const size of [...sizes, text.length]) {
      yield Buffer.from(text.slice(at, at + size), 'latin1');
      at += size;
    }
  }
  const events: string[] = [];
  try {
    for await (const batch of sseEvents(chunks(), { maxEventBytes: 1024 }))
      events.push(...batch.map((event) => event.toString('latin1')));
    return { events };
  } catch (error) {
    return { events, fault: (error as AirlockError).code };
  }
}

export const properties = {
  'a body is refused without a word of it, or read soundly': fc.property(
    body,
    valueEdits(key, value),
    fc.oneof(fc.constant({}), options),
    ([kind, original], edits, given) => {
      const bytes = editValue(original, edits);
      const json = parse(bytes);
      const read = readOrRefuse(json, given);
      assert.deepEqual(json, parse(bytes));
      if (edits.length === 0 && Object.keys(given).length === 0) {
        assert.equal(read?.kind, kind);
        assert.ok(read.items.some(({ part }) => part.type === 'text' && part.text === TEXT));
      }
      if (read === undefined) return;
      checkBody(read);
      // Later stages read the stored bytes again, with the dialect and direction that the first one recorded.
      assert.deepEqual(readBody(json, { ...given, dialect: read.dialect, direction: read.direction }), read);
    },
  ),

  'a stream gives the same events however it is split': fc.asyncProperty(
    stream,
    fc.array(fc.nat(6), { size: 'medium', maxLength: 60 }),
    async (text, sizes) => {
      assert.deepEqual(await readEvents(text, sizes), referenceEvents(text));
    },
  ),
};
