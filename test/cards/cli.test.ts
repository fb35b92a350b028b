import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { airlock, scratchFolder } from '../support/cli.js';
import { agentKey, CARD, CARD_URL, GUARDED_CARD, LEGACY_CARD, served } from './support.js';

function workspace() {
  const cwd = scratchFolder();
  const run = (line: string, input?: string | Buffer) => airlock(line.split(' '), { cwd, input });
  const save = (name: string, content: string | Buffer) => writeFileSync(join(cwd, name), content, { mode: 0o644 });
  return { run, save };
}

test('sign, pin, verify and diff', async () => {
  const { run, save } = workspace();
  await Promise.all([run('keygen agent'), run('keygen operator')]);
  const signed = await run('card sign - --key agent.key --kid k1', JSON.stringify(GUARDED_CARD));
  expect(signed.stderr).toContain('not signed under pruned');
  save('card.json', signed.stdout);
  save('policy.json', (await run(`card pin card.json --url ${CARD_URL} --key agent.pub`)).stdout);
  const { sha256 } = JSON.parse((await run('sign policy.json --key operator.key --json')).stdout);
  const route = `--url ${CARD_URL} --policy policy.json`;
  const trust = `${route} --policy-key operator.pub --sha256 ${sha256}`;

  const verified = await run(`card verify card.json ${trust}`);
  expect(verified.status).toBe(0);
  expect(verified.stdout).toMatch(/^PASS\n.*tides.example\/rpc[\s\S]*"certificate"/);
  expect((await run(`card diff card.json ${route}`)).status).toBe(0);

  const altered = signed.stdout.replace('"2.1.0"', '"3\\u001b[2J\\nPASS"');
  const refused = await run(`card verify - ${trust} --json`, altered);
  expect([refused.status, JSON.parse(refused.stdout).reason]).toEqual([1, 'card_signature_invalid']);
  expect(await run(`card diff - ${route}`, altered)).toMatchObject({
    status: 1,
    stdout: 'allowed_agent_versions\n  - 2.1.0\n  + 3\\u001b[2J\\u000aPASS\n',
  });
});

test('pin reads a JWK set, pins a digest without one, and prints no policy for a refused card', async () => {
  const { run, save } = workspace();
  save('jwks.json', JSON.stringify({ keys: [agentKey.publicKey.export({ format: 'jwk' })] }));
  const pin = `card pin - --url ${CARD_URL}`;
  const byKey = await run(`${pin} --key jwks.json`, served(CARD));
  expect(JSON.parse(byKey.stdout).routes[CARD_URL].allowed_kids).toEqual(['agent']);

  save('policy.json', (await run(pin, JSON.stringify(LEGACY_CARD))).stdout);
  const reworded = JSON.stringify({ ...LEGACY_CARD, description: 'Reports winds' });
  const { stdout } = await run(`card diff - --url ${CARD_URL} --policy policy.json --json`, reworded);
  expect(JSON.parse(stdout).changes).toMatchObject([{ field: 'card_sha256' }]);

  const refused = await run(pin, JSON.stringify({ ...LEGACY_CARD, url: 'http://tides.example' }));
  expect(refused).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('card_endpoint_invalid') });
});

test('a malformed card exits with 1, whatever is asked of it', async () => {
  const cwd = scratchFolder();
  await airlock(['keygen', 'agent'], { cwd });
  const pinned = await airlock(['card', 'pin', '-', '--url', CARD_URL], { input: JSON.stringify(CARD) });
  writeFileSync(join(cwd, 'policy.json'), pinned.stdout);
  for (const words of [
    ['sign', '--key', 'agent.key', '--kid', 'a'],
    ['pin', '--url', CARD_URL],
    ['diff', '--url', CARD_URL, '--policy', 'policy.json'],
  ]) {
    expect(await airlock(['card', ...words, '-'], { cwd, input: '{"name": 1}' })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('card_malformed'),
    });
  }
});
