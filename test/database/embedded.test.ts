import { expect, test, vi } from 'vitest';
import { openEmbedded } from '../../lib/database/embedded.js';

test('the embedded database leaves no timer to keep the process alive', async () => {
  const [set, cleared] = [vi.spyOn(globalThis, 'setTimeout'), vi.spyOn(globalThis, 'clearTimeout')];
  const pending = () =>
    set.mock.results.filter(
      ({ value }, index) => set.mock.calls[index]![1]! > 1000 && !cleared.mock.calls.flat().includes(value),
    );
  const embedded = await openEmbedded();
  expect(pending()).toEqual([]);
  await embedded.as().query('CREATE TABLE fares AS SELECT 42 AS euros');
  await expect(embedded.as('runtime').query('SELECT * FROM fares')).rejects.toThrow();
  expect(pending()).toEqual([]);
  await embedded.close();
  await expect(embedded.as().query('SELECT 1')).rejects.toMatchObject({ name: 'AirlockError' });
  vi.restoreAllMocks();
});
