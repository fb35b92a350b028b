import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { AirlockError } from '../../json/error.js';
import { checkId } from '../../quarantine/arguments.js';
import { extractRecord } from '../../quarantine/operations/extract.js';
import { printJson } from '../io.js';
import { measured, withProgress } from '../progress.js';
import { printFields } from '../reports.js';

async function extract(path: string, id: string, { out, json }: { out: string; json?: boolean }): Promise<void> {
  const wanted = checkId(id.trim());
  const { files, signed } = await withProgress('MiB', (progress) => extractRecord(measured(path, progress), wanted));
  mkdirSync(out, { recursive: true, mode: 0o700 });
  if (readdirSync(out).length > 0) throw new AirlockError('already_exists', `${out} is not empty`);
  for (const [name, bytes] of files) writeFileSync(join(out, name), bytes, { flag: 'wx', mode: 0o600 });
  if (json) printJson({ files: [...files.keys()], signed });
  else printFields(Object.fromEntries(signed.map(({ file, key }) => [join(out, file), `check it under ${key}.pub`])));
}

export default function define(command: Command): void {
  command
    .argument('<file>', 'the export, or - for standard input')
    .argument('<id>', "the record's id")
    .requiredOption('--out <dir>', 'a new or empty folder')
    .option('--json', 'print JSON')
    .action(extract);
}
