import { once } from 'node:events';
import { Agent, request } from 'node:https';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Gateway, guard, mutualTls } from '../../lib/adapters/node.js';
import { Site, World } from '../discovery/support.js';
import { openTestAirlock } from '../support/airlock.js';
import { hasOpenssl, type Issued, Pki } from '../support/pki.js';

test.skipIf(!hasOpenssl)('a client is let in by a listed name in a certificate that is not revoked', async () => {
  const pki = new Pki();
  const [opened, world] = [await openTestAirlock(), await World.start(pki)];
  const discovery = await world.open(opened.database.as('discovery'));
  const site = await new Site({
    cert: world.certificate.chain,
    key: world.certificate.key,
    requestCert: true,
    rejectUnauthorized: false,
  }).listen();
  site.server.keepAliveTimeout = 0;
  onTestFinished(async () => {
    vi.useRealTimers();
    pki.remove();
    await Promise.all([site.close(), world.close(), discovery.close()]);
    await opened.close();
  });
  const peers = { 'spiffe://acme/booker': 'booker', 'rival.example': 'rival' };
  const gateway = new Gateway({
    airlock: opened.airlock,
    target: 'desk',
    authenticate: mutualTls({ discovery, tenant: 'acme', peers }),
  });
  site.pages.set(
    '/tasks/t',
    guard(gateway, (_, response, { caller }) => response.end(caller.source)),
  );

  const connect = (identity?: Issued) =>
    new Agent({ ca: world.ca.cert, cert: identity?.chain, key: identity?.key, keepAlive: true });
  async function call(agent: Agent) {
    const [response] = await once(request(`${site.origin}/tasks/t`, { agent }).end(), 'response');
    const text = String(Buffer.concat(await response.toArray()));
    return response.statusCode === 200 ? text : response.statusCode;
  }
  const named = (subjectAltName: string) => world.issue({ subjectAltName });
  const booker = named('URI:spiffe://acme/booker');
  const open = connect(booker);
  expect(await call(open)).toBe('booker');
  expect(await call(connect(named('DNS:rival.example')))).toBe('rival');
  expect(await call(connect())).toBe(401);
  expect(await call(connect(named('DNS:other.example')))).toBe(401);
  expect(await call(connect(named('URI:spiffe://acme/booker,DNS:rival.example')))).toBe(401);
  expect([401, 503]).toContain(
    await call(connect(pki.root().leaf({ extensions: { subjectAltName: 'DNS:rival.example' } }))),
  );

  world.ca.revoke([booker.serial]);
  world.publishCrl();
  const connections = site.connections;
  vi.setSystemTime(Date.now() + 600_000);
  expect(await call(open)).toBe(401);
  expect(site.connections).toBe(connections);
});
