// Gateways in processes of their own, on the built package, ended by SIGKILL.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { initialize } from '../../lib/quarantine/setup/init.js';
import { scratchFolder } from '../support/cli.js';
import { createEmptyDatabase, hasPostgres } from '../support/database.js';
import { PEERS, post, rpc, userMessage } from './support.js';

async function startGateway(configPath: string, diesAt = 'never') {
  const child = fork(new URL('./dying-gateway.mjs', import.meta.url), [configPath, diesAt], { execArgv: [] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const exited = once(child, 'exit');
  const [port] = await once(child, 'message');
  return { url: `http://127.0.0.1:${port}`, exited };
}

test.skipIf(!hasPostgres)('a kill before the executor is retried once, and one inside it is reported', async () => {
  const configPath = await initialize(scratchFolder(), { adminUrl: await createEmptyDatabase(), peers: PEERS });
  const [survivor, ...dying] = await Promise.all(
    ['never', 'load', 'execute'].map((at) => startGateway(configPath, at)),
  );
  const calls = dying.map(() => rpc('SendMessage', { message: userMessage('Hold two seats') }));
  for (const [index, { url, exited }] of dying.entries()) {
    await expect(post(url, calls[index])).rejects.toThrow();
    expect((await exited)[0]).not.toBe(0);
  }
  const poll = <Value>(read: () => Value) => expect.poll(read, { timeout: 30_000 });
  const started = async () => ((await (await fetch(survivor!.url)).json()) as any[]).map((run) => run.started).sort();
  await poll(started).toEqual([false, true]);

  const retry = (index: number) => post(survivor!.url, calls[index]);
  expect((await retry(1)).reason).toBe('execution_interrupted');
  expect((await retry(0)).text).toContain('run 1');
  await poll(async () => (await retry(0)).text).toContain('run 1');
  expect(await started()).toEqual([true]);
});
