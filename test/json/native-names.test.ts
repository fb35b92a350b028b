// Two types of one name link without complaint, and then share template code that suits only one of them.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { canRun } from '../support/programs.js';

it.skipIf(!canRun('c++', '--version'))("the core's headers define no name twice", () => {
  const input = readdirSync('native', { recursive: true, encoding: 'utf8' })
    .filter((name) => /^(hash|json|text)\b.*(?<!_inl)\.h$/.test(name))
    .map((name) => `#include "${name}"\n`)
    .join('');
  const words = ['-std=c++20', '-fsyntax-only', '-Inative', '-xc++', '-'];
  expect(spawnSync('c++', words, { input, encoding: 'utf8' })).toMatchObject({ status: 0, stderr: '' });
});
