import { spawn } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';

export const CHECKOUT = resolve(import.meta.dirname, '../..');
export const CLI_PATH = join(CHECKOUT, 'dist/cli.js');

export interface RunOptions {
  input?: string | Uint8Array;
  cwd?: string;
  /** Added to this process's environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
}

export interface RunResult {
  /** Null when a signal ended the program. */
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a program to its end without blocking, so that servers in the test's own process can answer it. */
export function run(program: string, words: readonly string[], options: RunOptions = {}): Promise<RunResult> {
  return new Promise((done, fail) => {
    const child = spawn(program, words, { cwd: options.cwd, env: { ...process.env, ...options.env } });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text) => {
        output[name] += text;
      });
    }
    // A program may refuse its input before it has read all of it.
    child.stdin.on('error', () => {}).end(options.input);
    child.on('error', fail).on('close', (status) => done({ status, ...output }));
  });
}

/** Runs the built `airlock` command. */
export function airlock(words: readonly string[], options?: RunOptions): Promise<RunResult> {
  return run(process.execPath, [CLI_PATH, ...words], options);
}

/** A new folder that is removed when the current test ends. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'airlock-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
