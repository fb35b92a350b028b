import { AirlockError } from '../json/error.js';

/** A file's bundle sits beside it, unless the user names another place. */
export function bundlePathFor(file: string, named: string | undefined): string {
  if (named === undefined && file === '-') throw new AirlockError('invalid_argument', 'Standard input needs --bundle');
  return named ?? `${file}.bundle`;
}
