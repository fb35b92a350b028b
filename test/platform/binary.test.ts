import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { activeKernel, supportedKernels } from '../../lib/json/addon.js';
import { hostTarget } from '../../lib/json/binary.js';
import { CHECKOUT, run, scratchFolder } from '../support/cli.js';

const workingBinary = [
  process.env.AIRLOCK_ADDON,
  join(CHECKOUT, 'build/Release/airlock.node'),
  join(CHECKOUT, 'prebuilds', hostTarget(), 'airlock.node'),
].find((path) => path && existsSync(path))!;

/** The package as it is installed, with one folder under prebuilds/. */
function installedCopy(target: string) {
  const cwd = scratchFolder();
  const scripts = readdirSync(join(CHECKOUT, 'dist')).filter((name) => name.endsWith('.js'));
  for (const name of ['package.json', ...scripts.map((script) => `dist/${script}`)]) {
    cpSync(join(CHECKOUT, name), join(cwd, name));
  }
  symlinkSync(join(CHECKOUT, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  mkdirSync(join(cwd, 'prebuilds', target), { recursive: true });
  writeFileSync(join(cwd, 'use.js'), "import { sha256 } from 'a2a-airlock'; console.log(sha256(Buffer.of()));");
  return {
    binary: join(cwd, 'prebuilds', target, 'airlock.node'),
    use: (AIRLOCK_ADDON?: string) => run(process.execPath, ['use.js'], { cwd, env: { AIRLOCK_ADDON } }),
  };
}

test("this platform's prebuilt binary is loaded", async () => {
  const { binary, use } = installedCopy(hostTarget());
  cpSync(workingBinary, binary);
  expect(await use()).toMatchObject({ status: 0, stdout: expect.stringMatching(/^e3b0c442/) });
  expect((await use('nowhere.node')).stderr).toMatch(/nowhere\.node.*unset AIRLOCK_ADDON/);
});

test('without one, the error names the platform, what is there, and the fix', async () => {
  const { stderr } = await installedCopy('aix-ppc64').use();
  expect(stderr).toContain(`no native binary for ${hostTarget()} (this copy has: aix-ppc64). Install`);
  expect(stderr).toContain("code: 'addon_missing'");
});

test('a damaged one gives the cause and the fix', async () => {
  const { binary, use } = installedCopy(hostTarget());
  writeFileSync(binary, 'not a binary');
  expect((await use()).stderr).toMatch(new RegExp(`on ${hostTarget()}, Node.js v.*airlock\\.node.*Reinstall`, 's'));
});

// An emulated run says which kernel its CPU must get, so that it cannot pass by testing the host's.
test.skipIf(process.env.AIRLOCK_KERNEL)('the fastest kernel that the CPU runs is chosen', () => {
  expect(activeKernel()).toBe(process.env.AIRLOCK_TEST_KERNEL ?? supportedKernels().at(-1));
});
