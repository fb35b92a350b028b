import { AirlockError } from '../json/error.js';
import { EXIT, inputName, printError, printJson } from './io.js';

/** Reports input that was read and then refused. Any other error is thrown on. */
export function reportRefusal(error: unknown, path: string | undefined, json?: boolean): void {
  if (!(error instanceof AirlockError)) throw error;
  const { code, message, offset } = error;
  if (json) printJson({ file: path ?? '-', error: { code, message, offset, path: error.path } });
  else printError(`${inputName(path)}: ${message} (${code})`);
  process.exitCode = EXIT.refused;
}

/** Reports what stopped a command. */
export function reportFailure(error: unknown, json: boolean): void {
  const message = error instanceof Error ? error.message : String(error);
  const code = error instanceof AirlockError ? error.code : undefined;
  if (json) printJson({ error: { code: code ?? 'command_failed', message } });
  else printError(code === undefined ? message : `${message} (${code})`);
  process.exitCode = EXIT.error;
}
