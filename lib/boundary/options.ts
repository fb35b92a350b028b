import { AirlockError } from '../json/error.js';

export function invalidOption(message: string): AirlockError<'invalid_option'> {
  return new AirlockError('invalid_option', message);
}

/** A Map, a function or a promise that was not awaited has no keys, so it would pass for an empty object. */
export function checkObject<Value extends object>(name: string, value: Value): Value {
  if (Object.prototype.toString.call(value) === '[object Object]') return value;
  throw invalidOption(`${name} must be an object of names and values.`);
}

/** A misspelled setting would otherwise fall back to its default without a word. */
export function checkKeys(name: string, options: object, known: readonly string[]): void {
  checkObject(name, options);
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) throw invalidOption(`${name} has no "${unknown}". It takes: ${known.join(', ')}.`);
}

export function checkCount(name: string, value: number, most: number): number {
  if (Number.isInteger(value) && value > 0 && value <= most) return value;
  throw invalidOption(`${name} must be a whole number from 1 to ${most}.`);
}

export function checkName(name: string, value: string): string {
  if (typeof value === 'string' && value.trim() !== '') return value;
  throw invalidOption(`${name} must be a string that is not blank.`);
}
