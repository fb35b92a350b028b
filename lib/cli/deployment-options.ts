// What the commands that operate a deployment share.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { AirlockError } from '../json/error.js';
import { isName } from '../quarantine/arguments.js';
import { Deployment } from '../quarantine/operations/deployment.js';
import type { AirlockOptions } from '../quarantine/setup/setup.js';

export interface DeploymentOptions {
  readonly config: string;
  readonly json?: boolean;
  readonly options?: string;
}

function configOption(): Option {
  return new Option('--config <path>', 'the configuration file, or its folder')
    .env('AIRLOCK_CONFIG')
    .default('airlock.json');
}

export function operating(command: Command): Command {
  return command.addOption(configOption()).option('--json', 'print JSON');
}

/** For the commands that sign or validate, and so need what the gateway passes to `Airlock.open`. */
export function moduleOption(): Option {
  const description = "a module whose default export is Airlock.open's options: signers, classifier, instructions";
  return new Option('--options <module>', description).env('AIRLOCK_OPTIONS');
}

export function tenantOption(description = 'the tenant'): Option {
  return new Option('--tenant <name>', description).argParser((name: string) => {
    if (!isName(name)) throw new InvalidArgumentError('It must be 1 to 512 bytes without control characters.');
    return name;
  });
}

const UNIT_SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400 };

/** Commander's parser for a length of time. A bare number is refused, since a wrong guess at its unit could erase. */
export function seconds(text: string): number {
  const [, amount, unit = ''] =
    /^(\d{1,5}(?:\.\d+)?) ?([smhd])$/.exec(text.trim().replace(/[SHD]$/, (letter) => letter.toLowerCase())) ?? [];
  if (amount === undefined)
    throw new InvalidArgumentError('It must be a number and s, m (minutes), h or d, as in 30d.');
  return Number(amount) * (UNIT_SECONDS[unit] as number);
}

async function importOptions(path: string): Promise<AirlockOptions> {
  const { default: options } = await import(pathToFileURL(resolve(path)).href);
  if (typeof options === 'object' && options !== null) return options;
  throw new AirlockError('invalid_argument', `${path} must have an object as its default export`);
}

export async function withDeployment(
  { config, options: modulePath }: DeploymentOptions,
  work: (deployment: Deployment, options: AirlockOptions) => Promise<void>,
): Promise<void> {
  const options = modulePath === undefined ? {} : await importOptions(modulePath);
  const deployment = new Deployment(config, options);
  await work(deployment, options).finally(() => deployment.close());
}
