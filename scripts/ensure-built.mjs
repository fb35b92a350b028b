// Installs and builds what is missing or stale, and says nothing when nothing is. --force builds in any case.
// Plain Node, because on a fresh checkout nothing else is there yet.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { isStale, LOCAL_BINARY, NATIVE_INPUTS } from './staleness.mjs';

process.chdir(join(import.meta.dirname, '..'));

const SCRIPT_INPUTS = ['lib', 'scripts/bundle.ts', 'package.json', 'package-lock.json', 'tsconfig.json'];
const STEPS = [
  {
    script: 'build:native',
    what: 'the native addon',
    output: LOCAL_BINARY,
    inputs: [...NATIVE_INPUTS, 'binding.gyp'],
    advice: 'It needs Python 3, make and a C++20 compiler (on Debian: apt-get install python3 make g++).',
  },
  { script: 'build:js', what: 'the JavaScript', output: 'dist/cli.js', inputs: SCRIPT_INPUTS },
  { script: 'build:types', what: 'the type declarations', output: 'dist/types/index.d.ts', inputs: SCRIPT_INPUTS },
];

/** Keeps standard output for the command that the user asked for, and shows a tool's own only if it fails. */
function npm(words, doing, advice = '') {
  console.error(`${doing}...`);
  const { status, stdout, stderr } = spawnSync(`npm ${words}`, { shell: true, encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (status === 0) return;
  console.error(`${stdout}${stderr}\n${doing} failed. ${advice}`);
  process.exit(1);
}

function lacksDependency() {
  const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
  return Object.entries(readJson('package-lock.json').packages).some(([folder, locked]) => {
    // Optional packages include the binaries for other platforms.
    if (folder === '' || locked.optional) return false;
    const manifest = join(folder, 'package.json');
    return !existsSync(manifest) || readJson(manifest).version.replace(/^v/, '') !== locked.version;
  });
}

if (lacksDependency()) {
  npm('install --no-save --include=dev --ignore-scripts --no-audit --no-fund', 'Installing dependencies');
}
for (const { script, what, output, inputs, advice } of STEPS) {
  if (!process.argv.includes('--force') && !isStale(output, inputs)) continue;
  const started = new Date();
  npm(`run ${script}`, `Building ${what}`, advice);
  // A tool may find nothing to redo, and a source may be edited while it runs.
  utimesSync(output, started, started);
}
