// Formats the C++ sources in place, or with --check fails on any that are not formatted.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';

const sources = ['native', 'fuzz']
  .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => `${folder}/${name}`))
  .filter((name) => /\.(cc|h)$/.test(name));
const mode = process.argv.includes('--check') ? ['--dry-run', '--Werror'] : ['-i'];
execFileSync('clang-format', [...mode, ...sources], { stdio: 'inherit' });
