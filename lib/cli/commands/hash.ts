import { createHash } from 'node:crypto';
import type { Command } from 'commander';
import { canonicalize } from '../../json/canonicalize.js';
import { sha256 } from '../../json/sha256.js';
import { reportRefusal } from '../errors.js';
import { escapeLine, print, printJson, readInput, streamInput } from '../io.js';

interface HashFlags {
  readonly canonical?: boolean;
  readonly json?: boolean;
}

async function hashBytes(file: string, { json }: HashFlags): Promise<void> {
  const hash = createHash('sha256');
  for await (const chunk of streamInput(file)) hash.update(chunk);
  if (json) printJson({ file, sha256: hash.digest('hex') });
  else print(`${hash.digest('hex')}  ${escapeLine(file)}`);
}

async function hashCanonical(file: string, { json }: HashFlags): Promise<void> {
  const bytes = await readInput(file);
  try {
    // Big integers keep their digits, as in the canonicalSha256 that inspect gives.
    const canonicalSha256 = sha256(canonicalize(bytes, { bigIntegers: 'keep' }));
    if (json) printJson({ file, sha256: sha256(bytes), canonicalSha256 });
    else print(`${canonicalSha256}  ${escapeLine(file)}`);
  } catch (error) {
    reportRefusal(error, file, json);
  }
}

async function hashFiles(files: string[], flags: HashFlags): Promise<void> {
  for (const file of files.length > 0 ? files : ['-']) await (flags.canonical ? hashCanonical : hashBytes)(file, flags);
}

export default function define(command: Command): void {
  command
    .argument('[files...]', 'any files (default: standard input)')
    .option('--canonical', 'hash the RFC 8785 form of a JSON document')
    .option('--json', 'print one line of JSON for each file')
    .action(hashFiles);
}
