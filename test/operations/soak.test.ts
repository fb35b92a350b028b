import { expect, test } from 'vitest';
import { CHECKOUT, run } from '../support/cli.js';
import { hasPostgres } from '../support/database.js';

test.skipIf(!hasPostgres)('a short soak loses nothing and loads nothing twice', { timeout: 300_000 }, async () => {
  const words = ['--import', 'tsx', 'scripts/soak.ts', '--messages', '3000', '--rounds', '3', '--minutes', '4'];
  const { status, stdout, stderr } = await run(process.execPath, words, { cwd: CHECKOUT });
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toContain('Acknowledged 3000, loaded 2940');
});
