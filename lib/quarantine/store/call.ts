import type { Database, SqlValue } from '../../database/database.js';
import { isolateFaults } from '../../database/isolate.js';
import { AirlockError } from '../../json/error.js';
import { denialOf, type Result } from '../reasons.js';

/** Calls one of the schema's functions. */
export function call<Row>(database: Database, name: string, values: readonly SqlValue[]): Promise<Row[]> {
  return database.query(`SELECT * FROM airlock.${name}(${values.map(placeholder)})`, values);
}

const placeholder = (_value: SqlValue, index: number): string => `$${index + 1}`;

/** One statement for the batch, and a denial for just those items that the database cannot take. */
export async function inBatch<In, Out>(
  items: readonly In[],
  run: (items: readonly In[]) => Promise<Out[]>,
): Promise<Result<Out>[]> {
  return (await isolateFaults(items, run)).map(denyIfFault);
}

const denyIfFault = <Out>(result: Out | AirlockError): Result<Out> =>
  result instanceof AirlockError ? denialOf(result) : result;

/** Turns a row for each item into an array for each column, which is how a step takes a batch. */
export function columnsOf<Item, Shared>(
  items: readonly Item[],
  rowOf: (item: Item, shared: Shared) => SqlValue[],
  shared: Shared,
): SqlValue[][] {
  const columns: SqlValue[][] = [];
  for (const item of items) {
    let column = 0;
    for (const value of rowOf(item, shared)) {
      if (column === columns.length) columns.push([]);
      columns[column++]?.push(value);
    }
  }
  return columns;
}

/** Puts rows that name their place, from 1, beside the items they answer. */
export function byPlace<Row extends { place: number }>(rows: readonly Row[], length: number): (Row | undefined)[] {
  const placed = new Array<Row | undefined>(length).fill(undefined);
  for (const row of rows) placed[row.place - 1] = row;
  return placed;
}
