import fc from 'fast-check';
import { expect, test } from 'vitest';
import { escapeForTerminal, escapeLine, readInput } from '../../lib/cli/io.js';
import { airlock } from '../support/cli.js';

test('help and the version exit with 0, and wrong usage with 2', async () => {
  expect(await airlock(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('keygen') });
  expect(await airlock(['help', 'sign'])).toMatchObject({ status: 0, stdout: expect.stringContaining('--key') });
  expect(await airlock(['--version'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\d+\.\d+\.\d+\n$/) });
  expect(await airlock(['kegen'])).toMatchObject({ status: 2, stderr: expect.stringContaining('keygen') });
  for (const words of [[], ['sign'], ['--', 'verify']]) expect(await airlock(words)).toMatchObject({ status: 2 });
});

test.each(['screen', 'contain', 'canonicalize', 'hash --canonical'])(
  '%s exits with 1 on malformed input and 2 on a missing file, and says so in JSON',
  async (command) => {
    const errorOf = async (input: string | Buffer, ...more: string[]) => {
      const { status, stdout, stderr } = await airlock([...command.split(' '), '--json', ...more], { input });
      return [status, JSON.parse(stdout).error.code, stderr];
    };
    expect(await errorOf('{"a": 1')).toEqual([1, expect.any(String), '']);
    expect(await errorOf(Buffer.from('{"a": "é"}', 'latin1'))).toEqual([1, 'invalid_utf8', '']);
    expect(await errorOf('', 'missing.json')).toEqual([2, 'unreadable_file', '']);
    expect(await errorOf('', '--jsno')).toEqual([2, 'invalid_argument', '']);
  },
);

test('what a terminal would obey or hide is escaped, and other text is not', () => {
  expect(escapeForTerminal('\x1b[2J\r\x9b\u202e\u{e0041}')).toBe('\\u001b[2J\\u000d\\u009b\\u202e\\udb40\\udc41');
  expect(escapeForTerminal('é 日本 😀\t\n')).toBe('é 日本 😀\t\n');
  expect(escapeLine('a\nPASS')).toBe('a\\u000aPASS');
});

test('escaped JSON is the same JSON', () => {
  const text = fc.string({
    unit: fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\\', '\x7f', '\u2028', '\u{e0041}')),
  });
  fc.assert(
    fc.property(text, (value) => JSON.parse(escapeForTerminal(JSON.stringify(value))) === value),
    { seed: 6 },
  );
});

test('input past the limit is refused', async () => {
  await expect(readInput(import.meta.filename, 10)).rejects.toMatchObject({ code: 'too_large' });
});
