import { AirlockError } from '../json/error.js';

/** How far ahead of ours an issuer's clock may be. It is never added to an expiry. */
export const CLOCK_SKEW_MS = 30_000;

/** RFC 3339, which also allows lower case and a space for the `T`. Python's `isoformat` writes this form too. */
export const TIME_PATTERN: RegExp =
  /^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:[Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;

const DAYS_IN_MONTH = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const FRACTION_START = 20;

function twoDigits(text: string, at: number): number {
  return (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;
}

function daysInMonth(year: number, month: number): number {
  const isLeapYear = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return month === 2 && isLeapYear ? 29 : (DAYS_IN_MONTH[month - 1] ?? 0);
}

/** Milliseconds since 1970, rounded down. Unlike `Date.parse`, it refuses 30 February and a time without an offset. */
export function parseTime(text: string): number {
  if (typeof text !== 'string' || !TIME_PATTERN.test(text)) {
    throw new AirlockError('invalid_time', 'A time must be in RFC 3339 form with an offset, as 2030-01-31T12:00:00Z');
  }
  const year = twoDigits(text, 0) * 100 + twoDigits(text, 2);
  const month = twoDigits(text, 5);
  const day = twoDigits(text, 8);
  const hour = twoDigits(text, 11);
  const minute = twoDigits(text, 14);
  const second = twoDigits(text, 17);
  // Date.UTC would read a year under 100 as 19xx.
  if (year < 100 || day < 1 || day > daysInMonth(year, month) || hour > 23 || minute > 59 || second > 59) {
    throw new AirlockError('invalid_time', 'A time names a day or an hour that does not exist');
  }

  const hasOffset = text[text.length - 3] === ':' && text.length > FRACTION_START;
  const zoneStart = text.length - (hasOffset ? 6 : 1);
  const offsetMinutes = hasOffset ? twoDigits(text, zoneStart + 1) * 60 + twoDigits(text, zoneStart + 4) : 0;
  let milliseconds = 0;
  for (let at = FRACTION_START; at < FRACTION_START + 3; at++) {
    milliseconds = milliseconds * 10 + (at < zoneStart ? text.charCodeAt(at) - 48 : 0);
  }
  const minuteInUtc = text[zoneStart] === '-' ? minute + offsetMinutes : minute - offsetMinutes;
  return Date.UTC(year, month - 1, day, hour, minuteInUtc, second, milliseconds);
}
