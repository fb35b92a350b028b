import { type Command, Option } from 'commander';
import { type CanonicalizeOptions, canonicalize } from '../../json/canonicalize.js';
import { sha256 } from '../../json/sha256.js';
import { reportRefusal } from '../errors.js';
import { print, printJson, readInput } from '../io.js';

async function canonicalizeFile(
  file: string | undefined,
  { bigIntegers, json }: Pick<CanonicalizeOptions, 'bigIntegers'> & { json?: boolean },
): Promise<void> {
  const bytes = await readInput(file);
  try {
    const canonical = canonicalize(bytes, { bigIntegers });
    if (json) printJson({ canonical: canonical.toString(), sha256: sha256(canonical) });
    else if (process.stdout.isTTY) print(canonical.toString());
    // A pipe gets the exact bytes with no line feed, ready to hash or sign.
    else process.stdout.write(canonical);
  } catch (error) {
    reportRefusal(error, file, json);
  }
}

export default function define(command: Command): void {
  command
    .argument('[file]', 'a JSON document (default: standard input)')
    .addOption(
      new Option('--big-integers <how>', 'admit an integer that RFC 8785 would change').choices(['keep', 'round']),
    )
    .option('--json', 'print the canonical text and its SHA-256 as JSON')
    .action(canonicalizeFile);
}
