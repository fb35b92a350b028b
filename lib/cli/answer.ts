import { isUtf8 } from 'node:buffer';
import { type Command, Option } from 'commander';
import { AirlockError } from '../json/error.js';
import type { ScreenDirection, ScreenOptions } from '../json/screen.js';
import { EXIT, inputName, printError, printJson, readInput } from './io.js';

/** The options that `screen` and `contain` share. */
export interface AnswerFlags {
  readonly text?: boolean;
  readonly direction: ScreenDirection;
  readonly instructions?: string;
  readonly json?: boolean;
}

export function addAnswerFlags(command: Command): Command {
  return command
    .option('--text', 'read the input as plain text even if it looks like JSON')
    .addOption(
      new Option('--direction <kind>', 'a request may tell its reader how to answer')
        .choices(['answer', 'request'])
        .default('answer'),
    )
    .option('--instructions <file>', 'your system prompt, so that an echo of it is flagged')
    .option('--json', 'print the result as JSON');
}

export async function screenOptionsOf({ direction, instructions }: AnswerFlags): Promise<ScreenOptions> {
  return { direction, instructions: instructions && decode(await readInput(instructions), instructions) };
}

/** The bytes of a JSON document, or the text of anything else. A broken document is not taken for text. */
export async function readAnswer(path: string | undefined, flags: AnswerFlags): Promise<Buffer | string> {
  const bytes = await readInput(path);
  const text = decode(bytes, path);
  return !flags.text && (/^\s*(\{\s*["}]|\[\s*["{[\]])/.test(text) || isJson(text)) ? bytes : text;
}

/** Reports input that was read and then refused. Any other error is thrown on. */
export function reportRefusal(error: unknown, path: string | undefined, json: boolean | undefined): void {
  if (!(error instanceof AirlockError)) throw error;
  const { code, message, offset } = error;
  if (json) printJson({ file: path ?? '-', error: { code, message, offset, path: error.path } });
  else printError(`${inputName(path)}: ${message} (${code})`);
  process.exitCode = EXIT.refused;
}

function decode(bytes: Buffer, path: string | undefined): string {
  if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
  throw new AirlockError('invalid_utf8', `${inputName(path)} is not UTF-8. Convert it from UTF-16 or Latin-1 first.`);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
