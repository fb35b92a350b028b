import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openSigner, signBlob } from '../../lib/evidence/index.js';
import { sha256 } from '../../lib/json/index.js';
import { initialize } from '../../lib/quarantine/setup/init.js';
import { openTestAirlock } from '../support/airlock.js';
import { CHECKOUT, run, scratchFolder } from '../support/cli.js';
import { createEmptyDatabase, hasPostgres } from '../support/database.js';
import { hasOpenssl, Pki } from '../support/pki.js';
import { agentSite } from './site.js';
import { ask, guardedAgent, INJECTION, PEERS, SEAL, sdkClient, textOf, WIRES } from './support.js';

const example = (name: string) => join(CHECKOUT, 'examples', `${name}.mjs`);

async function deployment(): Promise<string> {
  const folder = scratchFolder();
  await initialize(folder, { adminUrl: await createEmptyDatabase(), peers: PEERS });
  return folder;
}

test('the guarded agent', async () => {
  const env = { ...process.env, BOOKER_TOKEN: 'secret', PORT: '0' };
  const child = spawn(process.execPath, [example('guarded-agent')], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const origin = String((await once(child.stdout, 'data'))[0]).trim();
  for (const [index, wire] of WIRES.entries()) {
    const answer = await (await sdkClient(origin, wire, 'secret')).sendMessage(ask('Hello', { contextId: 'trip' }));
    expect(textOf(answer)).toContain(`turn ${index + 1}`);
  }
  await expect((await sdkClient(origin, WIRES[0], 'wrong')).sendMessage(ask('Hello'))).rejects.toThrow(
    'unauthenticated',
  );
  await expect((await sdkClient(origin, WIRES[0], 'secret')).sendMessage(ask(INJECTION))).rejects.toThrow('suspicious');
  child.kill('SIGTERM');
  if (process.platform !== 'win32') expect(await once(child, 'exit')).toEqual([0, null]);
});

test.skipIf(!hasPostgres || !hasOpenssl)('the guarded caller', async () => {
  const [pki, opened, folder] = [new Pki(), await openTestAirlock(), await deployment()];
  onTestFinished(() => {
    pki.remove();
    return opened.close();
  });
  const { app } = guardedAgent(opened.airlock, { authenticate: () => ({ tenant: 'acme', source: 'booker' }) });
  const site = await agentSite(pki, WIRES[0], app);
  const signer = await openSigner(readFileSync(join(folder, 'keys/policy.key')));
  const write = (path: string, bytes: Buffer | string) => writeFileSync(join(folder, path), bytes, { mode: 0o644 });
  async function pin(path: string, document: object) {
    const bytes = Buffer.from(JSON.stringify(document));
    write(path, bytes);
    write(`${path}.bundle`, await signBlob(bytes, signer));
    return { path, sha256: sha256(bytes) };
  }
  write(
    'discovery.json',
    JSON.stringify({
      profile: await pin('profile.json', site.profile),
      card_policy: await pin('cards.json', site.cardPolicy),
    }),
  );

  const held = await run(process.execPath, [example('guarded-caller'), folder, site.cardUrl]);
  expect(held).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining('held for approval') });
  expect(held.stdout.match(SEAL)?.[0]).toContain('costs 42 €');
  const approved = await run(process.execPath, [example('guarded-caller'), folder, site.cardUrl, 'finance']);
  expect(approved.stdout).toContain('book_flight goes ahead, decided by finance');
});

test.skipIf(!hasPostgres)('the stages in separate processes', async () => {
  const { status, stdout, stderr } = await run(process.execPath, [example('split-stages'), await deployment()]);
  expect([status, stderr]).toEqual([0, '']);
  expect(new Set(stdout.match(/process \d+/g)).size).toBe(5);
  expect(stdout.match(SEAL)).toEqual([expect.stringContaining('Hold two seats to Lisbon')]);
  expect(stdout).toMatch(/promoter \(process \d+\): suspicious_content\n$/);
});
