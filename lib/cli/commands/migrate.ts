import type { Command } from 'commander';
import { migrate, migrationSql } from '../../database/migrate.js';
import { adminUrlOption } from '../database-option.js';
import { positiveInteger, print } from '../io.js';

async function run(options: { database?: string; print?: boolean; from?: number }, command: Command): Promise<void> {
  if (options.print) return print(migrationSql(options.from));
  if (options.database === undefined) return command.error('error: give --database or --print');
  const { from, to } = await migrate(options.database);
  print(from === to ? `The schema is already at version ${to}.` : `Migrated the schema from version ${from} to ${to}.`);
}

export default function define(command: Command): void {
  command
    .addOption(adminUrlOption())
    .option('--print', 'print the SQL for a DBA, and connect to nothing')
    .option('--from <version>', 'with --print: the version that the database has now', positiveInteger)
    .action(run);
}
