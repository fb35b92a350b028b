import { once } from 'node:events';
import { type Command, InvalidArgumentError } from 'commander';
import { parseTime } from '../../evidence/time.js';
import type { Deployment } from '../../quarantine/operations/deployment.js';
import { type RecordRow, STATES } from '../../quarantine/operations/dossier.js';
import { listRecords, type RecordFilter, readCounts } from '../../quarantine/operations/read.js';
import type { State } from '../../quarantine/record.js';
import { type DeploymentOptions, operating, seconds, tenantOption, withDeployment } from '../deployment-options.js';
import { escapeLine, positiveInteger, print, printError, printJson } from '../io.js';
import { describeCounts } from '../reports.js';

interface Options extends DeploymentOptions, RecordFilter {
  readonly limit: number;
  readonly counts?: boolean;
}

function stateOf(text: string): State {
  const state = STATES.find((known) => known === text.trim().toUpperCase());
  if (state === undefined) throw new InvalidArgumentError(`It must be one of ${STATES.join(', ')}.`);
  return state;
}

function timeOf(text: string): number {
  try {
    if (!text.includes('-')) return Math.floor(Date.now() - seconds(text) * 1000);
    return parseTime(text.includes(':') ? text.trim() : `${text.trim()}T00:00:00Z`);
  } catch {
    throw new InvalidArgumentError(
      'It must be a time ago (2h), a UTC day (2030-01-31) or an RFC 3339 time with an offset.',
    );
  }
}

function describe(record: RecordRow): string {
  const route = `${record.source_agent_id} -> ${record.target_agent_id}`;
  const notes = [record.reason, record.codes, record.loaded_at && 'loaded', record.erased_at && 'erased'].filter(
    Boolean,
  );
  const time = `${record.created_at.slice(0, 19)}Z`;
  return escapeLine([record.quarantine_id, time, record.state.padEnd(11), route, ...notes].join('  '));
}

async function list(deployment: Deployment, options: Options): Promise<void> {
  const database = await deployment.login('operator', 'auditor');
  if (options.counts) {
    const counts = await readCounts(database, options.tenant);
    return options.json ? printJson(counts) : print(describeCounts(counts));
  }
  let listed = 0;
  for await (const page of listRecords(database, options, options.limit + 1)) {
    for (const record of page) {
      if (++listed > options.limit) printError(`there are more than ${options.limit}; raise --limit to see them`);
      else if (options.json) printJson(record);
      else print(describe(record));
    }
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
  }
  if (listed === 0) printError('no record matches');
}

export default function define(command: Command): void {
  operating(command)
    .addOption(tenantOption().makeOptionMandatory())
    .option('--state <state>', STATES.join(', '), stateOf)
    .option('--reason <reason>', 'such as suspicious_content', (reason) => reason.trim().toLowerCase())
    .option('--source <agent>', 'only from this peer')
    .option('--work-scope <id>', 'only in this work scope')
    .option('--since <time>', 'a time ago (2h), a UTC day or an RFC 3339 time', timeOf)
    .option('--limit <count>', 'the most records to list, newest first', positiveInteger, 50)
    .option('--counts', 'in place of records, count all bodies by what became of them at the door')
    .action((options: Options) => withDeployment(options, (deployment) => list(deployment, options)));
}
