import type { Command } from 'commander';
import type { Deployment } from '../../quarantine/operations/deployment.js';
import { revokeThrough } from '../../quarantine/single-stages.js';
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

async function revoke(deployment: Deployment, id: string, options: Options): Promise<void> {
  const result = await revokeThrough(await deployment.door(), id.trim(), options);
  process.exitCode = exitCodeOf(result.outcome);
  if (options.json) printJson(result);
  else print(result.outcome === 'PASS' ? `Revoked ${result.id}.` : describeFault(result));
}

export default function define(command: Command): void {
  operating(command)
    .argument('<id>', "the record's id")
    .addOption(tenantOption().makeOptionMandatory())
    .addOption(moduleOption())
    .action((id: string, options: Options) => withDeployment(options, (deployment) => revoke(deployment, id, options)));
}
