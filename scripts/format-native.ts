// Formats the C++ sources in place, or with --check fails on any that are not formatted.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

const sources = readdirSync('native', { recursive: true, encoding: 'utf8' })
  .filter((name) => /\.(cc|h)$/.test(name))
  .map((name) => `native/${name}`);
const mode = process.argv.includes('--check') ? ['--dry-run', '--Werror'] : ['-i'];
execFileSync('clang-format', [...mode, ...sources], { stdio: 'inherit' });
