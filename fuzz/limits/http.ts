// The limits of what is read from a socket. Every server here is this file's own, on loopback.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { after } from 'node:test';
import { gzipSync } from 'node:zlib';
import { WRITERS } from '../../lib/a2a/write.js';
import { type Door, Gateway, guard, PushReceiver } from '../../lib/adapters/node.js';
import { AnswerSealer } from '../../lib/adapters/outbound/sealer.js';
import { addressPolicy } from '../../lib/discovery/fetch/address.js';
import { Fetcher } from '../../lib/discovery/fetch/fetcher.js';
import type { Airlock } from '../../lib/index.js';
import { IDENTITY, MIB, messageOf } from './cost.js';
import { blanks, endless, limit, refuses } from './limit.js';

type Body = Buffer | AsyncIterable<Buffer>;

const FAR = 100 * MIB;
const JSON_TYPE = { 'content-type': 'application/json' };

const padded = (json: Buffer | string, size: number): Buffer => Buffer.alloc(size, ' ').fill(json, 0, json.length);
const message = (size: number): Buffer => padded(`{"message":${messageOf('{"text":"A fare."}')}}`, size);
const endlessString = (): Body => endless('"', 'A fare. ');

async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** A Buffer goes with its length declared, and anything else in chunks. */
function send(body: Body, to: NodeJS.WritableStream): void {
  if (Buffer.isBuffer(body)) to.end(body);
  else Readable.from(body).pipe(to);
}

/** Gives a function that makes the server answer with a body, and gives its address. */
async function answering(): Promise<(body: Body, headers?: object) => URL> {
  let answer: RequestListener;
  const url = new URL(await serve((asked, response) => answer(asked, response)));
  return (body, headers = {}) => {
    answer = (_, response) => {
      for (const [name, value] of Object.entries({ ...JSON_TYPE, ...headers })) response.setHeader(name, value);
      send(body, response);
    };
    return url;
  };
}

async function guarded(door: Door, path: string): Promise<(body: Body) => Promise<object>> {
  const url = await serve(guard(door, (_, response) => response.end()));
  after(() => door.close());
  return async (body) => {
    const call = request(url + path, { method: 'POST', headers: JSON_TYPE, agent: false });
    call.setHeader('connection', 'keep-alive').on('error', () => {});
    send(body, call);
    const [response] = (await once(call, 'response')) as [IncomingMessage];
    const text = String(Buffer.concat(await response.toArray()));
    call.destroy();
    return { reason: /Refused \((\w+)\)/.exec(text)?.[1] };
  };
}

async function checkInbound(airlock: Airlock): Promise<void> {
  const { tenant, source, target } = IDENTITY;
  const options = { airlock, target, authenticate: () => ({ tenant, source }) };
  const doors = [
    ['gateway, message', new Gateway(options), '/message:send', 4 * MIB, message],
    ['gateway, call', new Gateway(options), '/tasks/t-1:cancel', 64 * 1024, (size: number) => padded('{}', size)],
    ['push', new PushReceiver(options), '/', 4 * MIB, message],
  ] as const;
  for (const [name, door, path, most, make] of doors) {
    const post = await guarded(door, path);
    limit(`${name}, size`, most, FAR, 'too_large', make, post);
    refuses(
      `${name}, an endless body`,
      'too_large',
      () => endlessString,
      (body) => post(body()),
    );
  }
  const post = await guarded(new Gateway({ ...options, maxBufferedBytes: MIB }), '/message:send');
  limit('gateway, buffered bytes', MIB, 4 * MIB, 'gateway_busy', message, post);
}

async function checkAnswers(airlock: Airlock): Promise<void> {
  const answerWith = await answering();
  const { tenant, source, target } = IDENTITY;
  const sealer = new AnswerSealer({ airlock, tenant, source, target }, 60_000);
  const ids = { rpcId: null, taskId: undefined, contextId: 'c-1' };
  const own = { operation: 'SendMessage', writer: WRITERS['1.0-rest'], body: undefined, ...ids } as const;
  const ask = async (body: Body): Promise<unknown> => {
    const [answer] = (await once(request(answerWith(body)).end(), 'response')) as [IncomingMessage];
    return sealer.seal(own, answer, undefined).finally(() => answer.destroy());
  };
  limit("a peer's answer, size", 4 * MIB, FAR, 'too_large', message, ask);
  refuses(
    "a peer's answer, an endless body",
    'too_large',
    () => endlessString,
    (body) => ask(body()),
  );
}

async function checkFetch(): Promise<void> {
  const answerWith = await answering();
  const fetcher = new Fetcher({ timeoutMs: 60_000, isAllowed: addressPolicy(['127.0.0.1'], false) });
  const fetch = async (body: Body, headers?: object): Promise<unknown> =>
    (await fetcher.fetch({ url: answerWith(body, headers), limits: { maxBytes: MIB } })).denial ?? undefined;
  const compressed = (size: number): Buffer => gzipSync(blanks(size), { level: 1 });
  limit('fetch, size', MIB, FAR, 'fetch_too_large', blanks, fetch);
  limit('fetch, decoded size', MIB, FAR, 'fetch_too_large', compressed, (body) =>
    fetch(body, { 'content-encoding': 'gzip' }),
  );
  refuses(
    'fetch, an endless body',
    'fetch_too_large',
    () => endlessString,
    (body) => fetch(body()),
  );
}

export async function checkHttp(airlock: Airlock): Promise<void> {
  await checkInbound(airlock);
  await checkAnswers(airlock);
  await checkFetch();
}
