// Runs before packing, and when npm installs from a git URL: the package ships only what is under prebuilds/.
import { copyFileSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hostTarget } from '../lib/json/binary.js';
import { isStale, LOCAL_BINARY, NATIVE_INPUTS } from './staleness.mjs';

mkdirSync('prebuilds', { recursive: true });
for (const target of readdirSync('prebuilds')) {
  if (!isStale(join('prebuilds', target, 'airlock.node'), NATIVE_INPUTS)) continue;
  rmSync(join('prebuilds', target), { recursive: true });
  console.error(`Removed prebuilds/${target}, which was older than the sources.`);
}

const target = hostTarget();
if (!readdirSync('prebuilds').includes(target)) {
  mkdirSync(join('prebuilds', target));
  copyFileSync(LOCAL_BINARY, join('prebuilds', target, 'airlock.node'));
}
