import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { decisionSigner, NAME, pemOf, policySigner, World } from '../discovery/support.js';
import { hasPostgres } from '../support/database.js';
import { hasOpenssl, Pki } from '../support/pki.js';
import { ACME, deploy } from './support.js';

test.skipIf(!hasPostgres || !hasOpenssl)('route decisions are exported and replayed with the records', async () => {
  const site = await deploy();
  const pki = new Pki();
  const world = await World.start(pki);
  onTestFinished(() => world.close().then(() => pki.remove()));
  const discovery = await world.open(site.gateway.database('discovery'));
  for (const tenant of ['acme', 'zenith']) {
    expect(await discovery.resolve(NAME, { tenant, bindings: ['JSONRPC'] })).toMatchObject({ outcome: 'PASS' });
  }
  await site.admit();

  const verify = () => site.json('evidence', 'verify', 'out', '--keys', 'keys');
  const trust = (name: string, pem: string) => writeFileSync(join(site.folder, 'keys', name), pem, { mode: 0o644 });
  await site.run('evidence', 'export', ...ACME, '--out', 'out');
  expect(await verify()).toMatchObject({ status: 1, faults: [{ reason: 'replay_signature_invalid' }] });
  trust('discovery-2.pub', pemOf(decisionSigner.publicKey));
  trust('policy-2.pub', pemOf(policySigner.publicKey));
  expect(await verify()).toMatchObject({ status: 0, records: 1, routeDecisions: 1 });

  await site.tamper('DELETE FROM airlock.discovery_inputs');
  rmSync(join(site.folder, 'out'));
  await site.run('evidence', 'export', ...ACME, '--out', 'out');
  expect((await verify()).status).not.toBe(0);
});
