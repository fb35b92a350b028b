import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Discovery } from '../../lib/discovery/index.js';
import { encryptPrivateKey } from '../../lib/evidence/keys.js';
import { airlock, scratchFolder } from '../support/cli.js';
import { createEmptyDatabase, hasPostgres } from '../support/database.js';
import { hasOpenssl, Pki } from '../support/pki.js';
import { decisionSigner, MANIFEST_POLICY, NAME, World } from './support.js';

test.skipIf(!hasOpenssl || !hasPostgres)('goes from `airlock init` to a route', async () => {
  const pki = new Pki();
  const world = await World.start(pki);
  onTestFinished(() => world.close().then(() => pki.remove()));
  const folder = join(scratchFolder(), 'gateway');
  const config = join(folder, 'discovery.json');
  // As Notepad saves it.
  const save = (name: string, value: object) =>
    writeFileSync(join(folder, name), `\ufeff${JSON.stringify(value, null, 2).replaceAll('\n', '\r\n')}`, {
      mode: 0o644,
    });
  const sign = () => airlock(['discovery', 'sign', folder]);
  const resolve = (...more: string[]) =>
    airlock(['discovery', 'resolve', NAME, '--config', config, '--tenant', 'acme', ...more]);
  expect(await airlock(['init', folder, '--database', await createEmptyDatabase(), '--peer', 'a:b'])).toMatchObject({
    status: 0,
  });

  save('discovery-profile.json', world.profile());
  save('card-policy.json', world.cardPolicy());
  expect(await sign()).toMatchObject({ status: 2, stderr: expect.stringContaining('manifest needs a manifestPolicy') });
  expect(existsSync(config)).toBe(false);
  save('manifest-policy.json', MANIFEST_POLICY);
  expect(await sign()).toMatchObject({ status: 0 });

  expect(await resolve()).toMatchObject({
    status: 0,
    stdout: expect.stringContaining(`PASS ${world.endpoint} JSONRPC 1.0`),
  });
  world.publishName({ agent_id: 'other', issued_at: new Date().toISOString() });
  const refused = await resolve('--json');
  expect([refused.status, JSON.parse(refused.stdout).reason]).toEqual([1, 'name_agent_mismatch']);

  renameSync(join(folder, 'airlock.json'), join(folder, 'edge.json'));
  save('discovery.json', { ...JSON.parse(readFileSync(config, 'utf8')), deployment: 'edge.json' });
  expect(await sign()).toMatchObject({ status: 0 });

  // Signing again keeps a policy where the operator put it.
  renameSync(join(folder, 'card-policy.json'), join(folder, 'cards.json'));
  const moved = JSON.parse(readFileSync(config, 'utf8'));
  Object.assign(moved.card_policy, { path: 'cards.json', bundle: 'cards.sig' });
  save('discovery.json', moved);
  expect(await sign()).toMatchObject({ status: 0 });
  expect(JSON.parse(readFileSync(config, 'utf8'))).toEqual(moved);
  await (await Discovery.open(config)).close();

  const keyFile = join(folder, 'keys', 'discovery.key');
  writeFileSync(keyFile, await encryptPrivateKey(readFileSync(keyFile, 'utf8'), 'tide'));
  await expect(Discovery.open(config, { password: 'wrong' })).rejects.toThrow(/discovery\.key: .*password/);
  await expect(Discovery.open(config, { signer: decisionSigner })).rejects.toMatchObject({ code: 'key_mismatch' });
  save('discovery-profile.json', { ...world.profile(), decision_seconds: 9 });
  await expect(Discovery.open(config, { password: 'tide' })).rejects.toMatchObject({ code: 'policy_digest_mismatch' });
});
