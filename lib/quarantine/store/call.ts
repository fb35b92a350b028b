import type { Database, SqlValue } from '../../database/database.js';
import { isolateFaults } from '../../database/isolate.js';
import { AirlockError } from '../../json/error.js';
import { denialOf, type Result } from '../reasons.js';

/** Calls one of the schema's functions. */
export function call<Row>(database: Database, name: string, values: readonly SqlValue[]): Promise<Row[]> {
  return database.query(`SELECT * FROM airlock.${name}(${values.map((_, index) => `$${index + 1}`)})`, values);
}

/** One statement for the batch, and a denial for just those items that the database cannot take. */
export async function inBatch<In, Out>(
  items: readonly In[],
  run: (items: readonly In[]) => Promise<Out[]>,
): Promise<Result<Out>[]> {
  const results = await isolateFaults(items, run);
  return results.map((result) => (result instanceof AirlockError ? denialOf(result) : result));
}

/** Puts rows that name their place, from 1, beside the items they answer. */
export function byPlace<Row extends { place: number }>(rows: readonly Row[], length: number): (Row | undefined)[] {
  const placed = new Array<Row | undefined>(length).fill(undefined);
  for (const row of rows) placed[row.place - 1] = row;
  return placed;
}
