import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { addon } from '../json/addon.js';
import { sha256 } from '../json/index.js';
import { PACKAGE_ROOT, requireLazily } from '../json/package-root.js';

let digest: string | undefined;

/** Names the code that decides: SHA-256 over the digests of the package's scripts, in name order, and of its addon. */
export function buildDigest(): string {
  if (digest === undefined) {
    const folder = join(PACKAGE_ROOT, 'dist');
    const scripts = readdirSync(folder).filter((name) => name.endsWith('.js'));
    const native = addon();
    const binary = Object.values(requireLazily.cache).find((loaded) => loaded?.exports === native) as NodeJS.Module;
    const files = [...scripts.sort().map((name) => join(folder, name)), binary.filename];
    digest = sha256(Buffer.from(files.map((file) => `${sha256(readFileSync(file))}\n`).join('')));
  }
  return digest;
}
