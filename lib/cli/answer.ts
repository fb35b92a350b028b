import { isUtf8 } from 'node:buffer';
import { type Command, Option } from 'commander';
import { within } from '../evidence/within.js';
import { AirlockError } from '../json/error.js';
import type { ScreenDirection, ScreenOptions } from '../json/screen.js';
import { inputName, readInput } from './io.js';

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
  return { direction, instructions: instructions && (await readInstructions(instructions)) };
}

async function readInstructions(path: string): Promise<string> {
  const bytes = await readInput(path);
  return within(inputName(path), () => decode(bytes));
}

/** The bytes of a JSON document, or the text of anything else. A broken document is not taken for text. */
export function answerIn(bytes: Buffer, flags: AnswerFlags): Buffer | string {
  const text = decode(bytes);
  return !flags.text && (/^\s*(\{\s*["}]|\[\s*["{[\]])/.test(text) || isJson(text)) ? bytes : text;
}

function decode(bytes: Buffer): string {
  if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
  throw new AirlockError('invalid_utf8', 'It is not UTF-8. Convert it from UTF-16 or Latin-1 first.');
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
