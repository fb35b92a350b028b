import { once } from 'node:events';
import type * as Http from 'node:http';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type * as Zlib from 'node:zlib';
import { requireLazily } from '../../json/package-root.js';
import { Denied } from '../denied.js';
import { type CheckDenial, deny } from '../reasons.js';

export interface DownloadLimits {
  /** Of the decoded body. */
  readonly maxBytes: number;
  readonly requireJson?: boolean;
}

const DECODERS = new Map<string, 'createGunzip' | 'createInflate' | 'createBrotliDecompress'>([
  ['gzip', 'createGunzip'],
  ['deflate', 'createInflate'],
  ['br', 'createBrotliDecompress'],
]);

function checkHead({ statusCode = 0, headers }: Http.IncomingMessage, limits: DownloadLimits): CheckDenial | undefined {
  if (statusCode >= 300 && statusCode < 400) return deny('fetch_redirected');
  if (statusCode !== 200) return deny('fetch_status', `The host answered with status ${statusCode}.`);
  if (limits.requireJson && !/^application\/json\s*(;|$)/i.test(headers['content-type'] ?? '')) {
    return deny('fetch_media_type');
  }
  const isPlain = headers['content-encoding'] === undefined;
  return isPlain && Number(headers['content-length']) > limits.maxBytes ? deny('fetch_too_large') : undefined;
}

function decoded(response: Http.IncomingMessage): Readable {
  const coding = response.headers['content-encoding']?.toLowerCase() || 'identity';
  if (coding === 'identity') return response;
  const factory = DECODERS.get(coding);
  if (factory === undefined) throw new Denied(deny('fetch_encoding'));
  const decoder = (requireLazily('node:zlib') as typeof Zlib)[factory]();
  response.on('error', (error) => decoder.destroy(error));
  return response.pipe(decoder);
}

/** One GET over an open socket. It follows no redirect, and stops decoding at the limit. */
export async function download(socket: Socket, url: URL, limits: DownloadLimits): Promise<Buffer> {
  const request = (requireLazily('node:http') as typeof Http).get({
    createConnection: () => socket,
    path: url.pathname + url.search,
    headers: {
      host: url.host,
      // Stock firewall rules refuse a request without one.
      'user-agent': 'a2a-airlock',
      accept: limits.requireJson ? 'application/json' : 'application/json, */*;q=0.5',
      'accept-encoding': [...DECODERS.keys()].join(', '),
      // An agent that speaks both versions serves its 0.3 card, which no signature covers, to a client without this.
      'a2a-version': '1.0',
    },
  });
  request.on('error', () => {});
  const [response] = (await once(request, 'response')) as [Http.IncomingMessage];
  const denial = checkHead(response, limits);
  if (denial) throw new Denied(denial);

  const chunks: Buffer[] = [];
  let length = 0;
  const body = decoded(response);
  try {
    for await (const chunk of body) {
      length += chunk.length;
      if (length > limits.maxBytes) throw new Denied(deny('fetch_too_large'));
      chunks.push(chunk);
    }
  } catch (error) {
    const isDecodingError = !(error instanceof Denied) && body !== response && error !== response.errored;
    throw isDecodingError ? new Denied(deny('fetch_encoding')) : error;
  }
  return Buffer.concat(chunks, length);
}
