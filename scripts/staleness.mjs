import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

export const LOCAL_BINARY = 'build/Release/airlock.node';
export const NATIVE_INPUTS = ['native'];

/** Folders count too, since removing a file changes only its folder. */
function lastChanged(path) {
  const stats = statSync(path);
  const inside = stats.isDirectory() ? readdirSync(path).map((name) => lastChanged(join(path, name))) : [];
  return Math.max(stats.mtimeMs, ...inside);
}

/** Whether a file is missing, or older than anything under the paths that it is made from. */
export function isStale(output, inputs) {
  return !existsSync(output) || inputs.some((input) => lastChanged(input) > statSync(output).mtimeMs);
}
