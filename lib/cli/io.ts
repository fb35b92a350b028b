import { createReadStream } from 'node:fs';
import { InvalidArgumentError } from 'commander';
import { AirlockError } from '../json/error.js';

/** An action sets `process.exitCode` to `refused`. Whatever it throws is printed, and exits with `error`. */
export const EXIT = { pass: 0, refused: 1, error: 2 } as const;

const MAX_INPUT_BYTES = 64 * 1024 * 1024;

/** FAIL is a refusal. INSUFFICIENT_DATA and ERROR both mean that we could not tell. */
export function exitCodeOf(outcome: 'PASS' | 'FAIL' | 'INSUFFICIENT_DATA' | 'ERROR'): number {
  if (outcome === 'PASS') return EXIT.pass;
  return outcome === 'FAIL' ? EXIT.refused : EXIT.error;
}

const isStandardInput = (path: string | undefined): path is '-' | undefined => path === undefined || path === '-';

/** The chunks of a file, or of standard input when the path is `-` or absent. */
export async function* streamInput(path?: string): AsyncGenerator<Buffer> {
  try {
    yield* isStandardInput(path) ? process.stdin : createReadStream(path, { highWaterMark: 1024 * 1024 });
  } catch (error) {
    throw new AirlockError('unreadable_file', `Cannot read ${inputName(path)}: ${(error as Error).message}`);
  }
}

/** All of a file, or of standard input when the path is `-` or absent. Stops reading at the limit. */
export async function readInput(path?: string, maxBytes: number = MAX_INPUT_BYTES): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of streamInput(path)) {
    length += chunk.length;
    if (length > maxBytes) throw new AirlockError('too_large', `${inputName(path)} is over ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, length);
}

export function inputName(path: string | undefined): string {
  return isStandardInput(path) ? 'standard input' : path;
}

// Controls, which a terminal obeys, and the characters that hide or reorder text. Tabs and line feeds stay.
const UNSAFE = /(?![\t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

function escapeUnits(character: string): string {
  return character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Writes as `\uXXXX` whatever a terminal would obey or hide. JSON text stays the same JSON. */
export function escapeForTerminal(text: string): string {
  return text.replace(UNSAFE, escapeUnits);
}

/** As `escapeForTerminal`, for a value inside a line, where a line feed could forge another. */
export function escapeLine(text: string): string {
  return escapeForTerminal(text).replace(/[\t\n]/g, escapeUnits);
}

/** Prints text and a line feed, escaped for the terminal. */
export function print(text: string): void {
  process.stdout.write(`${escapeForTerminal(text)}\n`);
}

/** Prints one line of JSON, for `--json`. A BigInt is written as a string of digits. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value, (_key, item) => (typeof item === 'bigint' ? item.toString() : item)));
}

export function printError(message: string): void {
  process.stderr.write(`airlock: ${escapeForTerminal(message)}\n`);
}

/** Commander's parser for an option that may be given several times. */
export function repeatable(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** Commander's parser for a count or a size. */
export function positiveInteger(value: string): number {
  if (!/^[1-9]\d{0,14}$/.test(value)) throw new InvalidArgumentError('It must be a whole number above zero.');
  return Number(value);
}
