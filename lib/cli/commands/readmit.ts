import type { Command } from 'commander';
import { checkRef } from '../../quarantine/arguments.js';
import type { Deployment } from '../../quarantine/operations/deployment.js';
import { readmit } from '../../quarantine/operations/readmit.js';
import {
  type DeploymentOptions,
  moduleOption,
  operating,
  tenantOption,
  withDeployment,
} from '../deployment-options.js';
import { exitCodeOf, print, printJson } from '../io.js';
import { describeFault } from '../reports.js';

interface Options extends DeploymentOptions {
  readonly tenant: string;
}

async function run(deployment: Deployment, id: string, options: Options): Promise<void> {
  const ref = checkRef(id.trim(), options);
  const auditor = await deployment.login('auditor');
  const result = await readmit(await deployment.door(), auditor, ref);
  process.exitCode = exitCodeOf(result.outcome);
  if (options.json) return printJson(result);

  const done = `${result.duplicate ? 'Already readmitted' : 'Readmitted'} as ${result.id}`;
  if (result.outcome === 'PASS') return print(`${done}, which is promoted.`);
  print(describeFault(result));
  if (result.id !== undefined) print(`${done}, which is not promoted. To try once more, readmit that record.`);
}

export default function define(command: Command): void {
  operating(command)
    .argument('<id>', 'a REJECTED or EXPIRED record')
    .addOption(tenantOption().makeOptionMandatory())
    .addOption(moduleOption())
    .action((id: string, options: Options) => withDeployment(options, (deployment) => run(deployment, id, options)));
}
