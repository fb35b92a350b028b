import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export const CLI: string = join(import.meta.dirname, '../../dist/cli.js');

/** Seconds from the start of a Node.js process to its end. It throws unless the exit code is 0. */
export function timeProcess(words: readonly string[], cwd: string): number {
  const start = performance.now();
  execFileSync(process.execPath, words, { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
  return (performance.now() - start) / 1000;
}
