// Builds prebuilds/TARGET/airlock.node with cmake-js: for the targets named, or else for the four Linux ones.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';

// Zig builds each of these on any machine, against an old glibc or musl, with the C++ runtime linked in.
// It switches off evex512, without which no function can opt in to AVX-512. That feature alone emits no instruction.
const ZIG_TARGETS = {
  'linux-x64-glibc': 'x86_64-linux-gnu.2.28 -mcpu=baseline+evex512',
  'linux-arm64-glibc': 'aarch64-linux-gnu.2.28',
  'linux-x64-musl': 'x86_64-linux-musl -mcpu=baseline+evex512',
  'linux-arm64-musl': 'aarch64-linux-musl',
};
const HOST_TARGETS = ['darwin-arm64', 'darwin-x64', 'win32-x64'].filter((name) => name.startsWith(process.platform));

/** npm also runs any script called `prebuild` ahead of `build`. Only its process title tells the two apart. */
function isHookOfBuild() {
  if (process.env.npm_lifecycle_event !== 'prebuild') return false;
  if (process.platform !== 'linux') return true;
  for (let pid = process.ppid; pid > 0; ) {
    const title = readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    if (title.startsWith('npm ')) return !title.includes('prebuild');
    pid = Number(readFileSync(`/proc/${pid}/status`, 'utf8').match(/^PPid:\s*(\d+)/m)[1]);
  }
  return true;
}

function requireTool(advice, program, ...words) {
  if (spawnSync(program, words).status === 0) return;
  console.error(`Prebuilt binaries need ${program} on the PATH. ${advice}`);
  process.exit(2);
}

function build(target) {
  const triple = ZIG_TARGETS[target];
  if (triple === undefined && !HOST_TARGETS.includes(target)) {
    console.error(
      `This machine can build ${[...Object.keys(ZIG_TARGETS), ...HOST_TARGETS].join(', ')}; not ${target}.`,
    );
    process.exit(2);
  }
  requireTool('Install CMake 3.19 or later.', 'cmake', '--version');
  if (triple) requireTool('Install Zig 0.15, for example from conda-forge.', 'zig', 'version');

  const out = join('build', 'cmake', target);
  const cmakeJs = createRequire(import.meta.url).resolve('cmake-js/bin/cmake-js');
  const words = ['build', '--out', out, '--parallel', `${availableParallelism()}`, '--log-level', 'warn'];
  words.push(...(triple ? ['--CDCMAKE_SYSTEM_NAME=Linux'] : ['--arch', target.split('-')[1]]));
  const env = triple ? { ...process.env, CXX: `zig c++ -target ${triple}` } : process.env;
  if (spawnSync(process.execPath, [cmakeJs, ...words], { env, stdio: 'inherit' }).status !== 0) process.exit(1);

  mkdirSync(join('prebuilds', target), { recursive: true });
  copyFileSync(join(out, 'Release', 'airlock.node'), join('prebuilds', target, 'airlock.node'));
  console.log(`Built prebuilds/${target}/airlock.node`);
}

process.chdir(join(import.meta.dirname, '..'));
const named = process.argv.slice(2);
if (named.length > 0) named.forEach(build);
else if (!isHookOfBuild()) Object.keys(ZIG_TARGETS).forEach(build);
