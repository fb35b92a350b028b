import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generatedPages } from '../scripts/generate-docs.js';

test('the generated pages are what `npm run docs` writes', () => {
  for (const [path, content] of generatedPages()) expect(readFileSync(path, 'utf8'), path).toBe(content);
});
