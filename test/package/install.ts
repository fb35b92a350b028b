// Installs the package outside the checkout, in the two ways that users do, and uses it there.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { CHECKOUT, type RunOptions, run, scratchFolder } from '../support/cli.js';

const ENTRY_POINTS = Object.keys(manifest.exports)
  .filter((name) => name !== './package.json')
  .map((name) => manifest.name + name.slice(1));

const USE = `console.log(canonicalize(Buffer.from('{"b":1.0,"a":2}')).toString());`;
const CONSUMER = `
  import { Airlock, parse, type JsonValue } from 'a2a-airlock';
  ${ENTRY_POINTS.map((name, index) => `export * as entry${index} from '${name}';`).join('\n')}
  export const value: JsonValue = parse(Buffer.from('1'));
  // @ts-expect-error Text is not bytes.
  parse('1');
  export async function read(airlock: Airlock, id: string): Promise<string> {
    const loaded = await airlock.loadForContext(id, { tenant: 't', target: 'b', workScope: 'w' });
    // @ts-expect-error Only PASS carries text.
    loaded.text;
    return loaded.outcome === 'PASS' ? loaded.text : loaded.reason;
  }`;

async function succeed(options: RunOptions, program: string, ...words: string[]): Promise<string> {
  const { status, stdout, stderr } = await run(program, words, options);
  expect(status, `${program} ${words.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

function newProject(env: NodeJS.ProcessEnv = {}) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'package.json'), '{"private":true}');
  const options = { cwd, env: { AIRLOCK_ADDON: undefined, ...env } };
  const install = (...words: string[]) =>
    succeed(options, 'npm', 'install', '--prefer-offline', '--no-audit', ...words);
  return { cwd, options, install };
}

async function expectUsable({ cwd, options, install }: ReturnType<typeof newProject>): Promise<void> {
  expect(await succeed(options, join(cwd, 'node_modules/.bin/airlock'), 'demo')).toContain('peer_untrusted');

  writeFileSync(join(cwd, 'use.mjs'), `import { canonicalize } from 'a2a-airlock';\n${USE}`);
  writeFileSync(join(cwd, 'use.cjs'), `const { canonicalize } = require('a2a-airlock');\n${USE}`);
  for (const file of ['use.mjs', 'use.cjs']) expect(await succeed(options, 'node', file)).toBe('{"a":2,"b":1}\n');

  // Only now, so that everything above is shown to work without the optional peers.
  const versions: Record<string, string> = manifest.devDependencies;
  const typed = [...Object.keys(manifest.peerDependencies), '@types/node', '@types/express', 'typescript'];
  await install('--ignore-scripts', ...typed.map((name) => `${name}@${versions[name]}`));
  writeFileSync(join(cwd, 'load.cjs'), ENTRY_POINTS.map((name) => `require('${name}');`).join('\n'));
  await succeed(options, 'node', 'load.cjs');
  for (const file of ['consumer.mts', 'consumer.cts']) writeFileSync(join(cwd, file), CONSUMER);
  const strictly = ['--noEmit', '--strict', '--module', 'nodenext', '--types', 'node'];
  await succeed(options, join(cwd, 'node_modules/.bin/tsc'), ...strictly, 'consumer.mts', 'consumer.cts');
}

/** A PATH with Node.js and npm on it, and no compiler, make or Python. */
function barePath(): string {
  const folder = join(scratchFolder(), 'bin');
  mkdirSync(folder);
  for (const name of ['node', 'npm', 'sh']) {
    symlinkSync(execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim(), join(folder, name));
  }
  return folder;
}

test('from the tarball, with install scripts off and no compiler', async () => {
  const packed = scratchFolder();
  await succeed({ cwd: CHECKOUT }, 'npm', 'pack', '--pack-destination', packed);
  const project = newProject({ PATH: barePath() });
  await project.install('--ignore-scripts', join(packed, readdirSync(packed)[0]!));

  // A binding.gyp would make npm compile, whatever package.json says.
  const installed = join(project.cwd, 'node_modules/a2a-airlock');
  expect(readdirSync(installed)).not.toContain('binding.gyp');
  expect(readdirSync(join(installed, 'prebuilds'))).toEqual(readdirSync(join(CHECKOUT, 'prebuilds')));
  await expectUsable(project);
});

test('from a git URL, at the last commit', async () => {
  const commit = (await succeed({ cwd: CHECKOUT }, 'git', 'rev-parse', 'HEAD')).trim();
  const project = newProject();
  await project.install(`git+${pathToFileURL(CHECKOUT).href}#${commit}`);
  await expectUsable(project);
});
