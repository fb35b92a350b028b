import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, Option } from 'commander';
import type { Door } from '../../quarantine/door.js';
import type { Deployment } from '../../quarantine/operations/deployment.js';
import { type WorkReport, workOnce } from '../../quarantine/operations/work.js';
import { type DeploymentOptions, moduleOption, operating, seconds, withDeployment } from '../deployment-options.js';
import { EXIT, print, printError, printJson } from '../io.js';
import { withProgress } from '../progress.js';
import { printLeft } from '../reports.js';

interface Options extends DeploymentOptions {
  readonly once?: boolean;
  readonly idle: number;
  readonly interval: number;
}

const MIN_INTERVAL_MS = 50;
const MAX_INTERVAL_MS = 24 * 3600 * 1000;

const hasLeft = (report: WorkReport): boolean => Object.keys(report.left).length > 0;

function printPass(report: WorkReport, { json }: Options): void {
  if (json) {
    printJson(report);
    return;
  }
  print(`Promoted ${report.promoted}, rejected ${report.rejected}, expired ${report.expired}.`);
  printLeft(report);
}

/** An outage ends a pass, and never the worker. */
async function keepWorking(door: Door, options: Options, signal: AbortSignal): Promise<void> {
  const intervalMs = Math.min(Math.max(options.interval * 1000, MIN_INTERVAL_MS), MAX_INTERVAL_MS);
  while (!signal.aborted) {
    try {
      const report = await workOnce(door, { idleSeconds: options.idle, signal });
      if (report.promoted + report.rejected + report.expired > 0 || hasLeft(report)) printPass(report, options);
    } catch (error) {
      printError((error as Error).message);
    }
    await sleep(intervalMs, undefined, { signal }).catch(() => {});
  }
}

async function work(deployment: Deployment, options: Options): Promise<void> {
  const stop = new AbortController();
  const { signal } = stop;
  // Once each, so that a second signal ends the process at once.
  for (const name of ['SIGTERM', 'SIGINT']) process.once(name, () => stop.abort());
  const opening = deployment.door();
  let reloading: Promise<unknown> = opening.catch(() => {});
  process.on('SIGHUP', () => {
    if (signal.aborted) return;
    reloading = reloading
      .then(() => deployment.reload())
      .then(
        () => printError('reloaded the configuration'),
        (error: Error) => printError(`kept the old configuration: ${error.message}`),
      );
  });
  const door = await opening;
  door.pipeline.requireDeciders();

  if (options.once) {
    const report = await withProgress('records', (progress) =>
      workOnce(door, { idleSeconds: options.idle, signal, progress }),
    );
    printPass(report, options);
    if (hasLeft(report)) process.exitCode = EXIT.error;
  } else {
    printError(`taking up records that have waited ${options.idle} s`);
    await keepWorking(door, options, signal);
  }
  await reloading;
}

export default function define(command: Command): void {
  operating(command)
    .addOption(moduleOption())
    .option('--once', 'make one pass and exit')
    .addOption(
      new Option('--idle <time>', 'leave a record to its gateway for this long').argParser(seconds).default(30, '30s'),
    )
    .addOption(new Option('--interval <time>', 'the pause between passes').argParser(seconds).default(5, '5s'))
    .action((options: Options) => withDeployment(options, (deployment) => work(deployment, options)));
}
