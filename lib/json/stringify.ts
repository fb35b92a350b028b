import { addon } from './addon.js';
import type { JsonOptions } from './limits.js';
import { recordValue } from './value-tape.js';

interface StringifyFunctions {
  stringify(units: Uint16Array, longStrings: string): string;
}

/** JSON text for a value, with its keys in their own order. It refuses what `recordValue` does. */
export function stringify(value: unknown, options?: JsonOptions): string {
  const { units, longStrings } = recordValue(value, options);
  return addon<StringifyFunctions>().stringify(units, longStrings);
}
