import type { Command } from 'commander';
import { type Check, doctor } from '../../quarantine/operations/doctor.js';
import { type DeploymentOptions, moduleOption, operating, withDeployment } from '../deployment-options.js';
import { EXIT, escapeLine, print, printJson } from '../io.js';

function printChecks(checks: readonly Check[], json: boolean | undefined): void {
  const outcome = checks.some(({ status }) => status === 'fail') ? 'FAIL' : 'PASS';
  if (outcome === 'FAIL') process.exitCode = EXIT.refused;
  if (json) {
    printJson({ outcome, checks });
    return;
  }
  const width = Math.max(...checks.map(({ name }) => name.length));
  for (const { status, name, detail } of checks)
    print(`${status.padEnd(4)}  ${name.padEnd(width)}  ${escapeLine(detail)}`);
}

export default function define(command: Command): void {
  operating(command)
    .addOption(moduleOption())
    .action((options: DeploymentOptions) =>
      withDeployment(options, async (deployment, given) => printChecks(await doctor(deployment, given), options.json)),
    );
}
