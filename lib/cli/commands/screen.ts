import type { Command } from 'commander';
import { AirlockError } from '../../json/error.js';
import type { Finding } from '../../json/index.js';
import { screenDocument } from '../../json/inspect.js';
import { CODES, prepareScreen, type ScreenOptions, screenTexts } from '../../json/screen.js';
import { type AnswerFlags, addAnswerFlags, answerIn, screenOptionsOf } from '../answer.js';
import { reportRefusal } from '../errors.js';
import { EXIT, escapeLine, inputName, print, printJson, readInput } from '../io.js';

function findingsIn(answer: Buffer | string, options: ScreenOptions): readonly Finding[] {
  if (typeof answer === 'string') {
    return screenTexts([answer], options).map(({ codes, strength }) => ({ path: '', codes, strength }));
  }
  try {
    return screenDocument(answer, options);
  } catch (error) {
    if (!(error instanceof AirlockError)) throw error;
    throw new AirlockError(error.code, `${error.message} To screen it as text, pass --text.`, error);
  }
}

function printFindings(file: string, findings: readonly Finding[], json: boolean | undefined): void {
  if (json) {
    const codes = CODES.filter((code) => findings.some((finding) => finding.codes.includes(code)));
    printJson({ file, codes, findings });
    return;
  }
  const name = escapeLine(inputName(file));
  if (findings.length === 0) print(`${name}: nothing recognised`);
  for (const { path, codes, strength } of findings) {
    print(`${name}: ${strength}: ${codes.join(', ')}${path && ` at ${escapeLine(path)}`}`);
  }
}

async function screenFiles(files: string[], flags: AnswerFlags): Promise<void> {
  const options = await screenOptionsOf(flags);
  // Now, so that a bad option is not taken for a fault of the first file.
  prepareScreen(options);
  for (const file of files.length > 0 ? files : ['-']) {
    const bytes = await readInput(file);
    try {
      const findings = findingsIn(answerIn(bytes, flags), options);
      if (findings.length > 0) process.exitCode = EXIT.refused;
      printFindings(file, findings, flags.json);
    } catch (error) {
      reportRefusal(error, file, flags.json);
    }
  }
}

export default function define(command: Command): void {
  addAnswerFlags(command.argument('[files...]', 'text or JSON (default: standard input)')).action(screenFiles);
}
