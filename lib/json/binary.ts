// Finds and loads the native binary. No install script is involved, since npm may be set to run none.
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { AirlockError } from './error.js';
import { PACKAGE_ROOT, requireLazily } from './package-root.js';

const FROM_SOURCE =
  'Install a2a-airlock from its git URL on this machine, with install scripts allowed; ' +
  'that compiles it, and needs Python 3, make and a C++20 compiler.';

/** The name of this machine's folder under prebuilds/, such as `linux-arm64-musl`. */
export function hostTarget(): string {
  const target = `${process.platform}-${process.arch}`;
  if (process.platform !== 'linux') return target;
  const libc: typeof import('detect-libc') = requireLazily('detect-libc');
  return `${target}-${libc.familySync() ?? 'glibc'}`;
}

function missing(): AirlockError {
  const folder = join(PACKAGE_ROOT, 'prebuilds');
  const shipped = existsSync(folder) ? readdirSync(folder).join(', ') : '';
  const fix = existsSync(join(PACKAGE_ROOT, 'binding.gyp')) ? `Run "npm run build" in ${PACKAGE_ROOT}.` : FROM_SOURCE;
  return new AirlockError(
    'addon_missing',
    `a2a-airlock has no native binary for ${hostTarget()} (this copy has: ${shipped || 'none'}). ${fix}`,
  );
}

function findBinary(): string {
  if (process.env.AIRLOCK_ADDON) return resolve(process.env.AIRLOCK_ADDON);
  // Only a checkout has this one, and there it is the newest.
  const built = join(PACKAGE_ROOT, 'build', 'Release', 'airlock.node');
  if (existsSync(built)) return built;
  const prebuilt = join(PACKAGE_ROOT, 'prebuilds', hostTarget(), 'airlock.node');
  if (existsSync(prebuilt)) return prebuilt;
  throw missing();
}

export function loadBinary<Exports>(): Exports {
  const path = findBinary();
  try {
    return requireLazily(path);
  } catch (error) {
    const [cause] = (error as Error).message.split('\n');
    const fix = process.env.AIRLOCK_ADDON
      ? 'Correct or unset AIRLOCK_ADDON.'
      : `Reinstall the package. If this system is older than glibc 2.28 or macOS 11: ${FROM_SOURCE}`;
    throw new AirlockError(
      'addon_unloadable',
      `a2a-airlock cannot load its native binary on ${hostTarget()}, Node.js ${process.version}: ${cause}. ${fix}`,
    );
  }
}
