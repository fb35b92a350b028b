import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

test('every test that the requirements name exists', () => {
  const page = readFileSync('docs/requirements.md', 'utf8');
  const links = [...page.matchAll(/\[([^\]]+)\]\(\.\.\/(test\/[^)]+)\)/g)];
  expect(links.length).toBeGreaterThan(50);
  const missing = links.filter(([, name, file]) => {
    const source = readFileSync(file!, 'utf8').replace(/\(\s+/g, '(');
    return !source.includes(`('${name}',`) && !source.includes(`("${name}",`);
  });
  expect(missing.map(([link]) => link)).toEqual([]);
});
