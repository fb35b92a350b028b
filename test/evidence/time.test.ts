import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTime } from '../../lib/evidence/time.js';

test('agrees with Date.parse at any time and offset', () => {
  const dates = fc.date({ min: new Date('0100-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
  const zones = fc.constantFrom('Z', '+00:00', '-00:00', '+05:45', '-11:30', '+23:59');
  fc.assert(
    fc.property(dates, zones, (date, zone) => {
      const text = date.toISOString().replace('Z', zone);
      return parseTime(text) === Date.parse(text);
    }),
    { seed: 5, numRuns: 2000 },
  );
});

test.each([
  ['2028-02-29T01:02:03Z', 0],
  ['2028-02-29t01:02:03z', 0],
  ['2028-02-29 01:02:03+00:00', 0],
  ['2028-02-29T01:02:03.5Z', 500],
  ['2028-02-29T01:02:03.25Z', 250],
  ['2028-02-29T01:02:03.123999+00:00', 123],
  ['2028-02-28T23:02:03.5-02:00', 500],
])('reads %s', (text, milliseconds) => {
  expect(parseTime(text)).toBe(Date.UTC(2028, 1, 29, 1, 2, 3, milliseconds));
});

test.each([
  '2030-01-01T00:00:00',
  '2030-01-01',
  '2100-02-29T00:00:00Z',
  '2030-04-31T00:00:00Z',
  '2030-13-01T00:00:00Z',
  '2030-01-00T00:00:00Z',
  '2030-01-01T24:00:00Z',
  '2030-01-01T00:00:00+24:00',
  '2030-01-01T00:00:00Z\n',
  1893456000000,
])('refuses %j', (text) => {
  expect(() => parseTime(text as string)).toThrow(expect.objectContaining({ code: 'invalid_time' }));
});
