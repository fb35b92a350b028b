import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createTestDatabase } from '../support/database.js';

test('every kind of value comes back from the server as it was sent', async () => {
  const database = await createTestDatabase();
  const bytes = fc.uint8Array({ maxLength: 20 }).map((array) => Buffer.from(array));
  const text = fc.string({ unit: fc.constantFrom('a', '"', '\\', ',', '{', '}', ' ', '\n', 'NULL', '東', '😀') });
  const time = fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true });
  const columns = { bytea: bytes, text, integer: fc.integer(), boolean: fc.boolean(), timestamptz: time };
  for (const [type, value] of Object.entries<fc.Arbitrary<any>>(columns)) {
    await fc.assert(
      fc.asyncProperty(fc.option(value), fc.array(fc.option(value), { maxLength: 4 }), async (one, many) => {
        const sql = `SELECT $1::${type} AS value UNION ALL SELECT unnest($2::${type}[])`;
        const rows = await database.admin.query<any>(sql, [one, many]);
        expect(rows.map((row) => row.value)).toEqual([one, ...many]);
      }),
      { seed: 1, numRuns: 60 },
    );
  }
  await database.close();
});
