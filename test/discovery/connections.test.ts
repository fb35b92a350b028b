// What discovery meets on real networks: plain HTTP, firewalls, mutual TLS and resumed sessions.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Agent, get } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { metrics, trace } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { type Discovery, exportDecisions, peerCertificates, replayDecision } from '../../lib/discovery/index.js';
import { createTestDatabase, type TestDatabase } from '../support/database.js';
import { derOf, hasOpenssl, Pki } from '../support/pki.js';
import { type Handler, NAME, reasonOf, replayKeys, Site, World } from './support.js';

class Reader extends MetricReader {
  protected async onShutdown() {}
  protected async onForceFlush() {}
}

describe.skipIf(!hasOpenssl)('Discovery', () => {
  const pki = new Pki();
  let database: TestDatabase;
  let world: World;
  let tenant: string;
  beforeAll(async () => {
    database = await createTestDatabase();
  });
  beforeEach(async () => {
    world = await World.start(pki);
    tenant = crypto.randomUUID();
  });
  afterEach(() => world.close());
  afterAll(async () => {
    await database.close();
    pki.remove();
  });

  const open = (edit?: (profile: any) => unknown, options?: object) =>
    world.open(database.as('discovery'), edit, options);
  const resolve = (discovery: Discovery, target = NAME): Promise<any> =>
    discovery.resolve(target, { tenant, bindings: ['JSONRPC'] });

  test("holds the caller's own request to the certificate that was checked", async () => {
    const discovery = await open();
    const route = await resolve(discovery);
    const call = async () =>
      (await once(get(route.interface.url, discovery.connectOptions(route)), 'response'))[0].resume();
    await call();
    const other = world.issue();
    world.server.setSecureContext({ cert: other.chain, key: other.key });
    await expect(call()).rejects.toMatchObject({ code: 'certificate_changed' });
    expect(world.hits('/rpc')).toBe(1);
  });

  test('downloads a CRL over plain HTTP, trusts only its signature, and replays that', async () => {
    let crl = world.ca.crl();
    const server = createServer((_request, response) => response.end(derOf(crl)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/ca.crl`;
    const { cert, key, serial } = world.issue({ crlDistributionPoints: `URI:${url}` });
    world.server.setSecureContext({ cert, key });
    const afresh = async () => resolve(await open((profile) => (profile.revocation.distribution_points = [url])));

    expect(JSON.parse((await afresh()).decision.payload).fetches).toContainEqual(
      expect.objectContaining({ role: 'crl', url, address: '127.0.0.1', certificates: [] }),
    );
    const altered = derOf(crl);
    altered[altered.length - 1]! ^= 1;
    crl = altered.toString('base64');
    expect(reasonOf(await afresh())).toBe('crl_signature_invalid');
    world.ca.revoke([serial]);
    crl = world.ca.crl();
    expect(reasonOf(await afresh())).toBe('certificate_revoked');

    const replays = [];
    for await (const exported of exportDecisions(database.as('auditor'), tenant)) {
      replays.push(reasonOf(await replayDecision(exported, replayKeys)));
    }
    expect(replays).toEqual(['PASS', 'PASS', 'PASS']);
  });

  test('names itself to a host that refuses requests without a User-Agent', async () => {
    const card = world.pages.get('/card');
    const guarded: Handler = (request, response) =>
      response.writeHead(request.headers['user-agent'] ? 200 : 403).end(card);
    world.pages.set('/card', guarded);
    expect(reasonOf(await resolve(await open()))).toBe('PASS');
  });

  test('presents its client certificate to a host that demands one', async () => {
    const { cert, key } = world.certificate;
    const registry = await new Site({ cert, key, ca: world.ca.cert, requestCert: true }).listen();
    onTestFinished(() => registry.close());
    for (const [path, page] of world.pages) registry.pages.set(path, page);
    const through = async (clientCertificate?: object) =>
      reasonOf(await resolve(await open((profile) => (profile.registry.url = registry.origin), { clientCertificate })));
    const client = world.issue();

    expect([await through(), await through({ cert: client.cert, key: client.key })]).toEqual(['fetch_failed', 'PASS']);
    for (const unusable of [{ cert: client.cert, key }, { cert: client.cert }, { cert: 'a.crt', key: 'a.key' }]) {
      await expect(through(unusable)).rejects.toMatchObject({ code: 'invalid_key' });
    }
  });

  test('knows a client of an intermediate CA when it resumes its TLS session', async () => {
    const intermediate = world.ca.intermediate({ extensions: { crlDistributionPoints: `URI:${world.origin}/ca.crl` } });
    const client = intermediate.leaf({ extensions: { crlDistributionPoints: `URI:${world.origin}/sub.crl` } });
    world.pages.set('/sub.crl', derOf(intermediate.crl()));
    const discovery = await open((profile) => profile.revocation.distribution_points.push(`${world.origin}/sub.crl`));
    const { cert, key } = world.certificate;
    const gateway = await new Site({ cert, key, requestCert: true, rejectUnauthorized: false }).listen();
    onTestFinished(() => gateway.close());
    gateway.pages.set('/', (async (request, response) => {
      const socket = request.socket as TLSSocket;
      const result = await discovery.checkClientCertificate(peerCertificates(socket), { tenant });
      response.end(`${reasonOf(result)}, resumed: ${socket.isSessionReused()}`);
    }) as Handler);
    const agent = new Agent({ ca: world.ca.cert, cert: client.chain, key: client.key });
    const call = async () => (await (await once(get(gateway.origin, { agent }), 'response'))[0].toArray()).join('');

    expect(reasonOf(await discovery.checkClientCertificate(client.cert, { tenant }))).toBe('certificate_untrusted');
    expect([await call(), await call()]).toEqual(['PASS, resumed: false', 'PASS, resumed: true']);
  });

  test('gives each resolve a span and a count, without peer text', async () => {
    const exporter = new InMemorySpanExporter();
    const reader = new Reader();
    trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }));
    metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
    await world.publishCard({ description: 'MARKER' });
    const discovery = await open();
    const { decision } = await resolve(discovery);
    await resolve(discovery);
    await resolve(discovery, 'MARKER');

    const spans = exporter.getFinishedSpans().map(({ name, attributes }) => ({ name, ...attributes }));
    const pass = { name: 'airlock.resolve', 'airlock.outcome': 'PASS', 'airlock.id': decision.id };
    expect(spans).toMatchObject([pass, pass, { 'airlock.outcome': 'FAIL', 'airlock.reason': 'agent_not_listed' }]);
    const [counts] = (await reader.collect()).resourceMetrics.scopeMetrics[0]!.metrics;
    expect(counts!.dataPoints).toMatchObject([
      { attributes: { operation: 'resolve', outcome: 'PASS' }, value: 2 },
      { attributes: { operation: 'resolve', reason: 'agent_not_listed' }, value: 1 },
    ]);
    expect(JSON.stringify([spans, counts])).not.toMatch(/marker/i);
  });
});
