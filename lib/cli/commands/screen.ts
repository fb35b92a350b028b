import type { Command } from 'commander';
import { AirlockError } from '../../json/error.js';
import { type Finding, inspect } from '../../json/index.js';
import { CODES, type ScreenOptions, screenTexts } from '../../json/screen.js';
import { type AnswerFlags, addAnswerFlags, readAnswer, screenOptionsOf } from '../answer.js';
import { EXIT, escapeLine, inputName, print, printJson } from '../io.js';

function findingsIn(answer: Buffer | string, options: ScreenOptions, file: string): readonly Finding[] {
  if (typeof answer === 'string') {
    return screenTexts([answer], options).map(({ codes, strength }) => ({ path: '', codes, strength }));
  }
  try {
    return inspect(answer, options).findings;
  } catch (error) {
    if (!(error instanceof AirlockError)) throw error;
    throw new AirlockError(error.code, `${inputName(file)}: ${error.message} To screen it as text, pass --text.`);
  }
}

async function screenFiles(files: string[], flags: AnswerFlags): Promise<void> {
  const options = await screenOptionsOf(flags);
  for (const file of files.length > 0 ? files : ['-']) {
    const findings = findingsIn(await readAnswer(file, flags), options, file);
    if (findings.length > 0) process.exitCode = EXIT.refused;
    const name = escapeLine(inputName(file));
    if (flags.json) {
      const codes = CODES.filter((code) => findings.some((finding) => finding.codes.includes(code)));
      printJson({ file, codes, findings });
      continue;
    }
    if (findings.length === 0) print(`${name}: nothing recognised`);
    for (const { path, codes, strength } of findings) {
      print(`${name}: ${strength}: ${codes.join(', ')}${path && ` at ${escapeLine(path)}`}`);
    }
  }
}

export default function define(command: Command): void {
  addAnswerFlags(command.argument('[files...]', 'text or JSON (default: standard input)')).action(screenFiles);
}
