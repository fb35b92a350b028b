import { generateKeyPairSync } from 'node:crypto';
import { chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { airlock, scratchFolder } from '../support/cli.js';

async function workplace(env: NodeJS.ProcessEnv = { COSIGN_PASSWORD: undefined }) {
  const cwd = scratchFolder();
  const run = (line: string, more = {}) => airlock(line.split(' '), { cwd, env, ...more });
  writeFileSync(join(cwd, 'policy.json'), '{"limit":5}\n');
  const { keyId } = JSON.parse((await run('keygen keys/a --json')).stdout);
  return { run, keyId, path: (name: string) => join(cwd, name) };
}
const failure = (message: RegExp) => ({ status: 2, stdout: '', stderr: expect.stringMatching(message) });

test('a signed file verifies under its key, until it changes', async () => {
  const { run, keyId, path } = await workplace();
  await run('keygen keys/b');
  const { sha256 } = JSON.parse((await run('sign policy.json --key keys/a.key --json')).stdout);
  const passed = await run('verify policy.json --key keys/b.pub --key keys/a.pub --json');
  expect([passed.status, JSON.parse(passed.stdout)]).toEqual([0, { outcome: 'PASS', sha256, keyId }]);
  expect(await run('verify policy.json --key keys/b.pub')).toMatchObject({ status: 1 });

  writeFileSync(path('policy.json'), '{"limit":6}\n');
  expect(await run('verify policy.json --key keys/a.pub')).toMatchObject({ status: 1 });
  await run('sign - --key keys/a.key --bundle policy.json.bundle', { input: '{"limit":6}\n' });
  expect(await run('verify policy.json --key keys/a.pub')).toMatchObject({ status: 0 });
});

test('COSIGN_PASSWORD encrypts a new key and opens it', async () => {
  const { run, path } = await workplace({ COSIGN_PASSWORD: 'secret' });
  expect(readFileSync(path('keys/a.key'), 'utf8')).toContain('ENCRYPTED SIGSTORE PRIVATE KEY');
  expect(await run('sign policy.json --key keys/a.key')).toMatchObject({ status: 0 });
  const withoutIt = await run('sign policy.json --key keys/a.key', { env: { COSIGN_PASSWORD: undefined } });
  expect(withoutIt).toMatchObject(failure(/COSIGN_PASSWORD/));
});

test('no key is ever overwritten', async () => {
  const { run, path } = await workplace();
  const key = readFileSync(path('keys/a.key'));
  expect(await run('keygen keys/a')).toMatchObject(failure(/never overwritten/));
  expect(await run('sign policy.json --key keys/a.key --bundle keys/a.key')).toMatchObject(failure(/not a bundle/));
  expect(readFileSync(path('keys/a.key'))).toEqual(key);
});

test.skipIf(process.platform === 'win32')('a private key is made private, and must stay so', async () => {
  const { run, path } = await workplace();
  expect(statSync(path('keys/a.key')).mode & 0o777).toBe(0o600);
  chmodSync(path('keys/a.key'), 0o644);
  expect(await run('sign policy.json --key keys/a.key')).toMatchObject(failure(/chmod o-r/));
});

test('a check that could not be made is neither a pass nor a refusal', async () => {
  const { run } = await workplace();
  expect(await run('verify policy.json --key keys/a.pub')).toMatchObject(failure(/Cannot read policy.json.bundle/));
  expect(await run('verify policy.json --key keys/a.pub --bundle policy.json')).toMatchObject(failure(/not a cosign/));
  expect(await run('verify - --key keys/a.pub')).toMatchObject(failure(/needs --bundle/));
});

test('a key in a form that is not read is named, with the cause', async () => {
  const folder = scratchFolder();
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const [old, der] = [join(folder, 'old.key'), join(folder, 'agent.der')];
  const encrypted = privateKey.export({ type: 'sec1', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'tide' });
  writeFileSync(old, encrypted, { mode: 0o600 });
  writeFileSync(der, publicKey.export({ type: 'spki', format: 'der' }), { mode: 0o600 });
  expect(await airlock(['sign', der, '--key', old])).toEqual(failure(/old\.key: .*openssl pkcs8/));
  const pin = ['card', 'pin', '-', '--url', 'https://tides.example/card', '--key', der];
  expect(await airlock(pin, { input: '{}' })).toEqual(failure(/agent\.der: Expected a PEM public key/));
});
