import type { Command } from 'commander';
import type { Deployment } from '../../quarantine/operations/deployment.js';
import { erase } from '../../quarantine/operations/erase.js';
import { workOnce } from '../../quarantine/operations/work.js';
import {
  type DeploymentOptions,
  moduleOption,
  operating,
  seconds,
  tenantOption,
  withDeployment,
} from '../deployment-options.js';
import { EXIT, print, printJson } from '../io.js';
import { withProgress } from '../progress.js';
import { printLeft } from '../reports.js';

interface Options extends DeploymentOptions {
  readonly tenant?: string;
  readonly retention?: number;
}

async function sweep(deployment: Deployment, { tenant, retention, json }: Options): Promise<void> {
  const eraser =
    retention === undefined ? undefined : { retentionSeconds: retention, database: await deployment.login('operator') };
  const door = await deployment.door();
  door.pipeline.promoter();
  const report = await withProgress('expired', (progress) => workOnce(door, { tenant, progress }));
  const erased =
    eraser && (await withProgress('erased', (progress) => erase(eraser.database, { ...eraser, tenant, progress })));

  if (Object.keys(report.left).length > 0) process.exitCode = EXIT.error;
  if (json) return printJson({ expired: report.expired, left: report.left, erased: erased ?? null });
  print(`Expired ${report.expired}.`);
  printLeft(report);
  if (erased === undefined) return print('Erased nothing, as no --retention was given.');
  const { before, records, heads, executions, routeDecisions } = erased;
  const counts = `${records} records, ${heads} heads, ${executions} executions and ${routeDecisions} route decisions`;
  print(`Erased ${counts} from before ${before}.`);
}

export default function define(command: Command): void {
  operating(command)
    .addOption(moduleOption())
    .addOption(tenantOption('only this tenant'))
    .option(
      '--retention <time>',
      'also erase messages and evidence this long after they expire, and route decisions this old, as in 90d',
      seconds,
    )
    .action((options: Options) => withDeployment(options, (deployment) => sweep(deployment, options)));
}
