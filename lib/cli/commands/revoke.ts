import type { Command } from 'commander';
import { Airlock } from '../../quarantine/airlock.js';
import type { Deployment } from '../../quarantine/operations/deployment.js';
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
  const { setup } = (await deployment.door()).pipeline;
  // The deployment closes the connections.
  const airlock = await Airlock.from({ load: async () => setup, close: async () => {} });
  const result = await airlock.revoke(id.trim(), options);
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
