import { spawnSync } from 'node:child_process';

/** Whether an outside program runs here. Tests that need one skip without it, unless nothing may be skipped. */
export function canRun(program: string, ...words: string[]): boolean {
  const runs = spawnSync(program, words, { stdio: 'ignore' }).status === 0;
  if (!runs && process.env.AIRLOCK_SKIP_NOTHING) throw new Error(`Cannot run: ${[program, ...words].join(' ')}`);
  return runs;
}
