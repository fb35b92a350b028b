import { randomUUID } from 'node:crypto';
import { get } from 'node:https';
import type { TLSSocket } from 'node:tls';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { type Discovery, peerCertificates } from '../../lib/discovery/index.js';
import { verifyBlob } from '../../lib/evidence/index.js';
import { AirlockError, sha256 } from '../../lib/json/index.js';
import { createTestDatabase, type TestDatabase } from '../support/database.js';
import { derOf, hasOpenssl, Pki } from '../support/pki.js';
import {
  bytesOf,
  decisionSigner,
  type Handler,
  MANIFEST,
  NAME,
  reasonOf,
  replayKeys,
  Site,
  secondsFromNow,
  World,
} from './support.js';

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
    tenant = randomUUID();
  });
  afterEach(async () => {
    vi.useRealTimers();
    await world.close();
  });
  afterAll(async () => {
    await database.close();
    pki.remove();
  });

  const open = (edit?: (profile: any) => unknown, options?: object) =>
    world.open(database.as('discovery'), edit, options);
  const resolve = (discovery: Discovery, target = NAME, options: object = {}): Promise<any> =>
    discovery.resolve(target, { tenant, bindings: ['HTTP+JSON', 'JSONRPC'], ...options });
  /** As a new process would see it. */
  const afresh = async (edit?: (profile: any) => unknown) => reasonOf(await resolve(await open(edit)));
  const stored = () =>
    database.admin.query<any>('SELECT * FROM airlock.discovery_decisions WHERE tenant_id = $1', [tenant]);
  const travel = (seconds: number) => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + seconds * 1000 });
  const cardOnly = (profile: any) => {
    profile.agents = [{ card_url: `${world.origin}/card`, revocation: false }];
  };

  test('chains the four checks into one signed, stored decision', async () => {
    const result = await resolve(await open());
    const certificate = sha256(derOf(world.certificate.cert));
    expect(result).toMatchObject({ outcome: 'PASS', certificateSha256: certificate, card: { name: 'Harbour agent' } });
    // The card prefers its other interface, which the registry does not vouch for.
    expect([result.interface.url, result.route.selected_interface.url]).toEqual([world.endpoint, world.endpoint]);
    const { payload, bundle, id } = result.decision;
    expect(verifyBlob(Buffer.from(payload), Buffer.from(bundle), replayKeys.discovery)).toBeDefined();
    const decision = JSON.parse(payload);
    expect(decision).toMatchObject({
      tenant_id: tenant,
      agent_id: 'tides',
      expires_at: new Date(result.expiresAt).toISOString(),
    });
    const roles = ['name_record', 'card', 'endpoint', 'crl', 'record', 'record_bundle', 'manifest'];
    expect(decision.fetches.map((fetch: any) => [fetch.role, fetch.address, fetch.certificates[0]])).toEqual(
      roles.map((role) => [role, '127.0.0.1', certificate]),
    );
    expect((await stored()).map((row) => [row.decision_id, `${Buffer.from(row.payload)}`])).toEqual([[id, payload]]);
    expect(() => Object.assign(result.interface, { url: '' })).toThrow(TypeError);
    expect(() => Object.assign(result, { expiresAt: Infinity })).toThrow(TypeError);
  });

  test('runs only the checks that the profile asks for', async () => {
    const result = await resolve(await open(cardOnly), `${world.origin}/card`);
    expect(result).toMatchObject({ interface: { url: `${world.origin}/rest` }, certificateSha256: null });
    expect(world.requests).toEqual(['/card']);
  });

  test('lets no caller skip the name record by giving the card URL', async () => {
    world.publishName({ expires_at: secondsFromNow(-1) });
    expect(reasonOf(await resolve(await open(), `${world.origin}/card`))).toBe('name_record_expired');
  });

  const greedy = { ...MANIFEST, capabilities: ['*'] };
  test.each<[string, () => unknown]>([
    ['fetch_status', () => world.pages.delete('/card')],
    ['name_agent_mismatch', () => world.publishName({ agent_id: 'other' })],
    ['name_interface_mismatch', () => world.publishName({ endpoint: `${world.origin}/other` })],
    ['name_interface_mismatch', () => world.publishName({ protocol_version: '0.3' })],
    ['name_manifest_mismatch', () => world.publishName({ capability_manifest_sha256: '0'.repeat(64) })],
    ['card_agent_version_not_approved', () => world.publishCard({ version: '3.0.0' })],
    ['certificate_revoked', () => [world.ca.revoke([world.certificate.serial]), world.publishCrl()]],
    ['crl_issuer_mismatch', () => world.publishCrl(pki.root().crl())],
    ['crl_invalid', () => world.pages.set('/ca.crl', {})],
    ['record_endpoint_mismatch', () => world.publishManifest({ endpoint: `${world.origin}/rest` })],
    ['manifest_digest_mismatch', () => world.pages.set('/manifest', greedy)],
    [
      'manifest_over_capable',
      () =>
        [
          world.publishName({ capability_manifest_sha256: sha256(bytesOf(greedy)) }),
          world.publishManifest({}, greedy),
        ][1],
    ],
  ])('denies with %s, and stores the denial', async (reason, arrange) => {
    await arrange();
    const result = await resolve(await open());
    expect(result).toEqual({ outcome: expect.any(String), reason, detail: expect.any(String), id: expect.any(String) });
    expect(await stored()).toMatchObject([{ decision_id: result.id, outcome: result.outcome }]);
  });

  test('refuses without fetching or storing what it cannot start on', async () => {
    const discovery = await open();
    expect(reasonOf(await resolve(discovery, `${world.origin}/unlisted`))).toBe('agent_not_listed');
    for (const options of [
      { tenant: '' },
      { tenant: 'a\0' },
      { bindings: [] },
      { bindings: 'JSONRPC' },
      { signal: {} },
    ]) {
      expect(reasonOf(await resolve(discovery, NAME, options))).toBe('request_invalid');
    }
    expect(await afresh((profile) => (profile.not_after = secondsFromNow(-1)))).toBe('profile_expired');
    expect([world.connections, await stored()]).toEqual([0, []]);
  });

  test("fetches a CRL only from the profile's points, and goes on to the next when one fails", async () => {
    const points =
      (...paths: string[]) =>
      (profile: any) => {
        profile.revocation.distribution_points = paths.map((path) => world.origin + path);
      };
    expect(await afresh(points('/other.crl'))).toBe('crl_point_not_allowed');
    expect(world.requests.filter((path) => path.endsWith('.crl'))).toEqual([]);
    for (const crlDistributionPoints of [`URI:${world.origin}/down.crl,URI:${world.origin}/ca.crl`, undefined]) {
      const { cert, key } = world.issue({ crlDistributionPoints });
      world.server.setSecureContext({ cert, key });
      expect(await afresh(points('/down.crl', '/ca.crl'))).toBe('PASS');
    }
  });

  test('shares one decision among concurrent and later callers of one tenant', async () => {
    const discovery = await open();
    const results = await Promise.all(Array.from({ length: 50 }, () => resolve(discovery)));
    expect(new Set([...results, await resolve(discovery, NAME.toUpperCase(), { signal: null })]).size).toBe(1);
    expect(world.hits('/card')).toBe(1);
    const other = await resolve(discovery, NAME.toUpperCase(), { tenant: 'other' });
    expect(JSON.parse(other.decision.payload).tenant_id).toBe('other');
    expect([world.hits('/card'), world.hits('/ca.crl')]).toEqual([2, 1]);
  });

  test('expires with its shortest-lived input, and then gives no stale answer', async () => {
    world.publishName({ ttl_seconds: 20 });
    const discovery = await open();
    const { expiresAt, decision } = await resolve(discovery);
    expect(expiresAt).toBe(Date.parse(JSON.parse(decision.payload).decided_at) + 20_000);
    const page = world.pages.get(`/v1/records/${NAME}`)!;
    world.pages.delete(`/v1/records/${NAME}`);
    vi.useFakeTimers({ toFake: ['Date'], now: expiresAt });
    expect(reasonOf(await resolve(discovery))).toBe('fetch_status');
    world.pages.set(`/v1/records/${NAME}`, page);
    expect(reasonOf(await resolve(discovery))).toBe('PASS');
  });

  test('passes nothing that expired while it was being checked', async () => {
    const slow: Handler = (_request, response) => {
      travel(301);
      response.end(bytesOf(MANIFEST));
    };
    world.pages.set('/manifest', slow);
    expect(await afresh()).toBe('decision_expired');
  });

  test('sees a revocation once the CRL is due', async () => {
    const discovery = await open((profile) => (profile.revocation.refresh_seconds = 60));
    expect(reasonOf(await resolve(discovery))).toBe('PASS');
    world.ca.revoke([world.certificate.serial]);
    world.publishCrl();
    travel(60);
    expect(reasonOf(await resolve(discovery))).toBe('certificate_revoked');
  });

  test('remembers across processes how far each series has come, denials included', async () => {
    const old = new Map(world.pages);
    const restore = (...paths: string[]) => paths.map((path) => world.pages.set(path, old.get(path)!));
    world.publishName({ issued_at: secondsFromNow(0) });
    await world.publishManifest({ record_version: 6 });
    expect(await afresh()).toBe('PASS');
    restore('/record', '/record.bundle');
    expect(await afresh()).toBe('record_rollback');
    world.ca.revoke([world.certificate.serial]);
    world.publishCrl();
    expect(await afresh()).toBe('certificate_revoked');
    restore('/ca.crl');
    expect(await afresh()).toBe('crl_rollback');
    restore(`/v1/records/${NAME}`);
    expect(await afresh()).toBe('name_record_rollback');
  });

  test('fetches again when another process has seen a newer CRL than its own copy', async () => {
    const discovery = await open();
    await resolve(discovery);
    world.publishCrl();
    expect(await afresh()).toBe('PASS');
    expect(reasonOf(await resolve(discovery, NAME, { bindings: ['JSONRPC'] }))).toBe('PASS');
    expect(world.hits('/ca.crl')).toBe(3);
  });

  test('neither stores nor downloads for each request while a CA serves a bad CRL', async () => {
    const discovery = await open();
    world.publishCrl(world.ca.crl({ nextUpdate: Date.now() - 1000 }));
    travel(0);
    for (let request = 0; request < 5; request++) expect(reasonOf(await resolve(discovery))).toBe('crl_expired');
    expect([world.hits('/ca.crl'), (await stored()).length]).toEqual([2, 1]);
    world.publishCrl();
    travel(1);
    expect(reasonOf(await resolve(discovery))).toBe('PASS');
  });

  test('compares a second fetch by what is signed', async () => {
    const twice = (profile: any) => (profile.fetch.second_fetch = true);
    const cards = [await world.signCard(), await world.signCard(), await world.signCard()];
    cards.push(await world.signCard({ description: 'Reports waves' }));
    world.pages.set('/card', ((_request, response) => response.end(cards.shift())) as Handler);
    expect([await afresh(twice), await afresh(twice)]).toEqual(['PASS', 'second_fetch_differs']);
    expect(world.connections).toBe(world.requests.length + 1);
  });

  test('passes nothing that it could not sign or store', async () => {
    let broken = false;
    const signer = {
      ...decisionSigner,
      sign: (bytes: Uint8Array) => (broken ? Buffer.alloc(8) : decisionSigner.sign(bytes)),
    };
    const query = (sql: string, values: any) =>
      broken && sql.includes('keep_discovery_decision')
        ? Promise.reject(new AirlockError('database_unavailable', 'down'))
        : database.as('discovery').query(sql, values);
    const both = [await open(undefined, { signer }), await open(undefined, { database: { query } })];
    const reasons = async () => (await Promise.all(both.map((discovery) => resolve(discovery)))).map(reasonOf);
    broken = true;
    expect(await reasons()).toEqual(['decision_not_signed', 'discovery_store_failed']);
    broken = false;
    expect(await reasons()).toEqual(['PASS', 'PASS']);
  });

  test('turns a fault that it does not know into a denial, without its message', async () => {
    const query = (sql: string, values: any) =>
      sql.includes('discovery_marks')
        ? Promise.reject(new Error('SECRET'))
        : database.as('discovery').query(sql, values);
    const result = await resolve(await open(undefined, { database: { query } }));
    expect([result.reason, result.detail]).toEqual(['discovery_failed', expect.not.stringContaining('SECRET')]);
  });

  test('lets one caller give up without failing the others, and closes after them', async () => {
    const discovery = await open();
    const controller = new AbortController();
    const calls = [resolve(discovery, NAME, { signal: controller.signal }), resolve(discovery)];
    controller.abort();
    await discovery.close();
    expect(await stored()).toHaveLength(1);
    expect((await Promise.all([...calls, resolve(discovery)])).map(reasonOf)).toEqual([
      'discovery_cancelled',
      'PASS',
      'discovery_cancelled',
    ]);
  });

  test('resolves a bare name once for its TTL', async () => {
    const discovery = await open((profile) => delete profile.agents);
    const results = await Promise.all(
      [NAME, NAME.toUpperCase()].map((name) => discovery.resolveName(name, { tenant })),
    );
    expect(results[0]).toMatchObject({ record: { endpoint: world.endpoint } });
    expect(await discovery.resolveName(NAME, { tenant })).toBe(results[1]);
    expect(reasonOf(await discovery.resolveName('../card', { tenant }))).toBe('name_invalid');
    expect(world.requests).toHaveLength(1);
  });

  test('passes no check that the profile has no section for', async () => {
    const discovery = await open((profile) =>
      Object.assign(profile, { agents: [], registry: undefined, revocation: undefined }),
    );
    expect(reasonOf(await discovery.resolveName(NAME, { tenant }))).toBe('check_not_configured');
    expect(reasonOf(await discovery.checkClientCertificate(world.certificate.chain, { tenant }))).toBe(
      'check_not_configured',
    );
  });

  test('checks the client of a mutual TLS connection', async () => {
    const discovery = await open();
    const intermediate = world.ca.intermediate({ extensions: { crlDistributionPoints: `URI:${world.origin}/ca.crl` } });
    const subjectAltName = 'URI:spiffe://harbour.test/tides,DNS:tides.test';
    const [good, revoked] = [world.issue({ subjectAltName }), world.issue()];
    world.ca.revoke([revoked.serial]);
    world.publishCrl();
    const { cert, key } = world.certificate;
    const gateway = await new Site({ cert, key, requestCert: true, rejectUnauthorized: false }).listen();
    gateway.pages.set('/', (async (request, response) => {
      const result = await discovery.checkClientCertificate(peerCertificates(request.socket as TLSSocket), { tenant });
      response.end(JSON.stringify(result));
    }) as Handler);
    const call = (client?: { chain: string; key: string }) =>
      new Promise<any>((answer) => {
        const options = { ca: world.ca.cert, cert: client?.chain, key: client?.key, agent: false };
        get(gateway.origin, options, async (response) => answer(JSON.parse((await response.toArray()).join(''))));
      });

    expect(await call(good)).toMatchObject({ names: { uri: ['spiffe://harbour.test/tides'], dns: ['tides.test'] } });
    expect([await call(revoked), await call(revoked)].map(reasonOf)).toEqual([
      'certificate_revoked',
      'certificate_revoked',
    ]);
    expect([await call(), await call(pki.root().leaf())].map(reasonOf)).toEqual([
      'certificate_missing',
      'certificate_untrusted',
    ]);
    expect(await stored()).toHaveLength(2);
    // The path is found through the presented intermediate, for which the profile has no CRL.
    expect(reasonOf(await call(intermediate.leaf()))).toBe('crl_issuer_mismatch');
    await gateway.close();
  });

  test.each<[RegExp, (profile: any) => unknown]>([
    [/profile: fetch.timeout_ms/, (profile) => (profile.fetch.timeout_ms = 0)],
    [/fetch: Network 0/, (profile) => (profile.fetch.allowed_networks = ['10/8'])],
    [/registry: url must be an HTTPS origin/, (profile) => (profile.registry.url += '/v1')],
    [/registry: keys must be RSA/, (profile) => (profile.registry.keys = profile.record_keys)],
    [/revocation: A trust anchor/, (profile) => (profile.revocation.trust_anchors = ['ca.pem'])],
    [/distribution_points\[0\]/, (profile) => (profile.revocation.distribution_points = ['file:///ca.crl'])],
    [/agents\[0\]: name needs a registry/, (profile) => delete profile.registry],
    [/agents\[0\]: manifest needs record_keys/, (profile) => delete profile.record_keys],
    [/agents\[0\]: the card policy has no route/, (profile) => (profile.agents[0].card_url += '2')],
    [/agents\[1\]: an earlier agent/, (profile) => profile.agents.push({ card_url: profile.agents[0].card_url })],
  ])('does not open, and says %s', async (message, edit) => {
    await expect(open(edit)).rejects.toThrow(message);
  });

  test("does not open with another role's login", async () => {
    await expect(world.open(database.as('ingress'))).rejects.toThrow(/airlock_discovery/);
  });
});
