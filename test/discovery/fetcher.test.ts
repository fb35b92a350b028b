// Every host here is the test's own server. Names go to a stand-in resolver that knows only that server's address.
import { once } from 'node:events';
import { get } from 'node:https';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { addressPolicy } from '../../lib/discovery/fetch/address.js';
import { Fetcher, type FetcherOptions } from '../../lib/discovery/fetch/fetcher.js';
import { type Authority, derOf, hasOpenssl, type Issued, Pki } from '../support/pki.js';
import { type Handler, Site } from './support.js';

describe.skipIf(!hasOpenssl)('the fetcher', () => {
  const pki = new Pki();
  let ca: Authority;
  let leaf: Issued;
  let site: Site;
  beforeAll(async () => {
    ca = pki.root();
    leaf = ca.leaf({ extensions: { subjectAltName: 'IP:127.0.0.1,DNS:agent.test' } });
    site = await new Site({ cert: leaf.cert, key: leaf.key }).listen();
  });
  afterAll(async () => {
    await site.close();
    pki.remove();
  });

  const fetcher = (options: Partial<FetcherOptions> = {}) =>
    new Fetcher({
      timeoutMs: 20_000,
      isAllowed: addressPolicy(['127.0.0.1'], false),
      trustAnchors: [ca.cert],
      lookup: async () => ['127.0.0.1'],
      ...options,
    });
  const urlAt = (host: string) => new URL('/page', site.origin.replace('127.0.0.1', host));
  function fetch(handler: Handler, options: Partial<FetcherOptions> = {}, host = '127.0.0.1') {
    site.pages.set('/page', handler);
    return fetcher(options).fetch({ url: urlAt(host), limits: { maxBytes: 1000, requireJson: true } });
  }
  const reason = async (...args: Parameters<typeof fetch>) => (await fetch(...args)).denial?.reason;
  const JSON_TYPE = { 'content-type': 'Application/JSON; charset=utf-8' };
  const send =
    (body: string | Buffer, headers: object = {}, status = 200): Handler =>
    (_request, response) =>
      response.writeHead(status, { ...JSON_TYPE, ...headers }).end(body);

  test('gives the body with the address, the time and the certificate', async () => {
    const before = Date.now();
    const { body, address, fetchedAt, certificates } = await fetch(send('x'.repeat(1000)), {}, 'agent.test');
    expect([`${body?.bytes}`, address, certificates[0]?.bytes]).toEqual([
      'x'.repeat(1000),
      '127.0.0.1',
      derOf(leaf.cert),
    ]);
    expect(fetchedAt).toBeGreaterThanOrEqual(before);
  });

  test.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
  ])('decodes %s, and limits the decoded size', async (coding, compress) => {
    const headers = { 'content-encoding': coding };
    expect(`${(await fetch(send(compress('{}'), headers))).body?.bytes}`).toBe('{}');
    expect(await reason(send(compress(Buffer.alloc(500_000)), headers))).toBe('fetch_too_large');
    expect(await reason(send(compress('{}'.repeat(99)).subarray(0, -3), headers))).toBe('fetch_encoding');
  });

  test.each<[string, Handler]>([
    ['fetch_too_large', send('x'.repeat(1001))],
    ['fetch_too_large', (_request, response) => response.writeHead(200, JSON_TYPE).write('x'.repeat(1001))],
    [
      'fetch_too_large',
      (_request, response) => response.writeHead(200, { ...JSON_TYPE, 'content-length': 1e9 }).write('x'),
    ],
    ['fetch_status', send('SECRET', {}, 503)],
    ['fetch_media_type', send('{}', { 'content-type': 'text/SECRET' })],
    ['fetch_encoding', send('{}', { 'content-encoding': 'SECRET' })],
    ['fetch_failed', (request) => request.socket.end('SECRET\r\n\r\n')],
    ['fetch_failed', (request) => request.socket.destroy()],
    ['fetch_failed', (request, response) => response.writeHead(200, JSON_TYPE).write('{', () => request.socket.end())],
    [
      'fetch_failed',
      (request, response) =>
        response
          .writeHead(200, { ...JSON_TYPE, 'content-encoding': 'gzip' })
          .write(gzipSync('{}').subarray(0, 12), () => request.socket.end()),
    ],
  ])('denies with %s (case %#), and quotes nothing', async (expected, handler) => {
    const { denial, body } = await fetch(handler);
    expect([denial?.reason, body]).toEqual([expected, null]);
    expect(denial?.detail).not.toMatch(/secret/i);
  });

  test('follows no redirect', async () => {
    expect(await reason(send('', { location: `${site.origin}/elsewhere` }, 302))).toBe('fetch_redirected');
    expect(site.hits('/elsewhere')).toBe(0);
  });

  test('has one deadline for a drip, for silence and for a lookup, and hangs up', async () => {
    let closed: Promise<unknown> | undefined;
    const drip: Handler = (_request, response) => {
      const timer = setInterval(() => response.write(' '), 20);
      closed = once(response.writeHead(200, JSON_TYPE), 'close').then(() => clearInterval(timer));
    };
    expect(await reason(drip, { timeoutMs: 400 })).toBe('fetch_timeout');
    await closed;
    expect(await reason(() => {}, { timeoutMs: 100 })).toBe('fetch_timeout');
    const lookup = () => new Promise<string[]>(() => {});
    expect(await reason(send('{}'), { timeoutMs: 50, lookup }, 'agent.test')).toBe('fetch_timeout');
  });

  test('verifies the certificate and its name, whatever the environment says', async () => {
    vi.stubEnv('NODE_TLS_REJECT_UNAUTHORIZED', '0');
    vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    expect(await reason(send('{}'), { trustAnchors: undefined })).toBe('fetch_tls_untrusted');
    expect(await reason(send('{}'), {}, 'other.test')).toBe('fetch_tls_untrusted');
    vi.unstubAllEnvs();
    vi.restoreAllMocks();
  });

  test('does not connect to loopback by default, whether by address or by name', async () => {
    const before = site.connections;
    const isAllowed = addressPolicy([]);
    expect(await reason(send('{}'), { isAllowed })).toBe('address_not_allowed');
    expect(await reason(send('{}'), { isAllowed }, 'agent.test')).toBe('address_not_allowed');
    expect(() => fetcher({ isAllowed }).connectOptions(urlAt('127.0.0.1'))).toThrow(/not public/);
    const url = urlAt('agent.test');
    const [error] = await once(get(url, fetcher({ isAllowed }).connectOptions(url)), 'error');
    expect(error.code).toBe('address_not_allowed');
    expect(site.connections).toBe(before);
  });

  test('looks a name up once for a fetch, and survives a lookup that fails', async () => {
    const lookup = vi.fn(async () => ['127.0.0.1']);
    expect(await reason(send('{}'), { lookup }, 'agent.test')).toBeUndefined();
    expect(lookup).toHaveBeenCalledTimes(1);
    expect(await reason(send('{}'), { lookup: async () => [] }, 'agent.test')).toBe('fetch_failed');
    expect(await reason(send('{}'), { lookup: () => Promise.reject(null) }, 'agent.test')).toBe('fetch_failed');
  });

  test("lends its rules to a caller's own request", async () => {
    site.pages.set('/page', {});
    const url = urlAt('agent.test');
    const [response] = await once(get(url, fetcher().connectOptions(url)), 'response');
    expect(response.resume().statusCode).toBe(200);
  });
});
