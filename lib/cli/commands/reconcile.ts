import { type Command, InvalidArgumentError } from 'commander';
import { parseTime } from '../../evidence/time.js';
import type { Deployment } from '../../quarantine/operations/deployment.js';
import { worstOf } from '../../quarantine/operations/findings.js';
import { tenantsOf } from '../../quarantine/operations/read.js';
import { type ReconcileOptions, reconcile } from '../../quarantine/operations/reconcile.js';
import { type DeploymentOptions, operating, tenantOption, withDeployment } from '../deployment-options.js';
import { exitCodeOf, positiveInteger, printError, printJson } from '../io.js';
import { withProgress } from '../progress.js';
import { describeCounts, printReport } from '../reports.js';

interface Options extends DeploymentOptions, ReconcileOptions {
  readonly tenant?: string;
}

function dayOf(text: string): string {
  try {
    parseTime(`${text.trim()}T00:00:00Z`);
    return text.trim();
  } catch {
    throw new InvalidArgumentError('It must be a UTC day, as 2030-01-31.');
  }
}

async function run(deployment: Deployment, options: Options): Promise<void> {
  const database = await deployment.login('operator', 'auditor');
  const keyrings = await deployment.keyrings();
  const outcomes = new Set<string>();
  for await (const tenant of tenantsOf(database, options.tenant)) {
    const report = await withProgress('records', (progress) =>
      reconcile(database, keyrings, tenant, { ...options, progress }),
    );
    outcomes.add(report.outcome);
    if (options.json) printJson(report);
    else printReport(tenant, report, { [options.day ?? 'at the door']: describeCounts(report.ingress) });
  }
  if (outcomes.size === 0) printError('nothing is stored for any tenant that this login reaches');
  process.exitCode = exitCodeOf(worstOf(outcomes));
}

export default function define(command: Command): void {
  operating(command)
    .addOption(tenantOption('only this tenant'))
    .option('--transport-count <count>', 'how many bodies the transport handed over for the tenant', (text) =>
      text === '0' ? 0 : positiveInteger(text),
    )
    .option('--day <day>', 'the UTC day that the counts are for (default: all days)', dayOf)
    .action((options: Options) => {
      if (options.transportCount !== undefined && options.tenant === undefined)
        command.error('error: --transport-count needs --tenant');
      return withDeployment(options, (deployment) => run(deployment, options));
    });
}
