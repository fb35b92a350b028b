// The pipeline's evidence and discovery's route decisions meet here, since neither flow imports the other.
import type { Command } from 'commander';
import defineExport from './evidence-export.js';
import defineExtract from './evidence-extract.js';
import defineVerify from './evidence-verify.js';

export default function define(command: Command): void {
  defineExport(
    command.command('export').description("Write one tenant's evidence, raw bytes included, as lines of JSON"),
  );
  defineVerify(
    command.command('verify').description('Replay every signature, digest and binding of an export, offline'),
  );
  defineExtract(
    command.command('extract').description("Write one record's signed documents and bundles as files, for cosign"),
  );
}
