import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { replayDecision } from '../../discovery/replay.js';
import { readPublicKeyFile } from '../../evidence/config-files.js';
import { Keyring } from '../../evidence/keys.js';
import { AirlockError } from '../../json/error.js';
import { mismatch } from '../../quarantine/bindings.js';
import { Deployment } from '../../quarantine/operations/deployment.js';
import type { Fault } from '../../quarantine/operations/reasons.js';
import { verifyExport } from '../../quarantine/operations/verify.js';
import { KEY_NAMES, required, type Trust } from '../../quarantine/setup/setup.js';
import { type DeploymentOptions, operating, tenantOption } from '../deployment-options.js';
import { exitCodeOf, printJson, repeatable } from '../io.js';
import { measured, withProgress } from '../progress.js';
import { printReport } from '../reports.js';

interface VerifyOptions extends DeploymentOptions {
  readonly tenant?: string;
  readonly keys?: string;
  readonly manifestKey?: string[];
}

const keyringOf = (paths: readonly string[]): Keyring => new Keyring(paths.map(readPublicKeyFile));

/** A stage's keys are NAME.pub and, for retired ones, any other file that starts with NAME and ends with .pub. */
function keyringsIn(folder: string): Trust['keyrings'] {
  const files = readdirSync(folder).filter((file) => file.endsWith('.pub'));
  const keyrings: Trust['keyrings'] = {};
  for (const name of KEY_NAMES) {
    const own = files.filter((file) => file.startsWith(name));
    if (own.length > 0) keyrings[name] = keyringOf(own.map((file) => join(folder, file)));
    else if (name !== 'discovery') throw new AirlockError('not_configured', `${folder} has no ${name}.pub`);
  }
  return keyrings;
}

async function checkDecision(line: unknown, tenant: string, keyrings: Trust['keyrings']): Promise<Fault | undefined> {
  const keys = { discovery: keyrings.discovery ?? new Keyring([]), policy: required(keyrings.policy, 'keys.policy') };
  const replayed = await replayDecision(line, keys);
  if (replayed.outcome !== 'PASS') return replayed;
  return replayed.decision.tenant_id === tenant ? undefined : mismatch('route decision', 'tenant_id');
}

async function verify(path: string | undefined, options: VerifyOptions): Promise<void> {
  const keyrings =
    options.keys === undefined ? await new Deployment(options.config).keyrings() : keyringsIn(options.keys);
  const manifestKeys = options.manifestKey
    ? keyringOf(options.manifestKey)
    : required(keyrings.promotion, 'keys.promotion');
  const checkOther = (line: unknown, tenant: string): Promise<Fault | undefined> =>
    checkDecision(line, tenant, keyrings);
  const { otherLines: routeDecisions, ...report } = await withProgress('MiB', (progress) =>
    verifyExport(measured(path, progress), { keyrings, manifestKeys, tenant: options.tenant, checkOther }),
  );
  process.exitCode = exitCodeOf(report.outcome);
  if (options.json) printJson({ ...report, routeDecisions });
  else
    printReport(report.tenant, report, { 'route decisions': String(routeDecisions), 'complete as of': report.takenAt });
}

export default function define(command: Command): void {
  operating(command)
    .argument('[file]', 'the export (default: standard input)')
    .addOption(new Option('--keys <dir>', "a folder of public keys, in place of the configuration's"))
    .option(
      '--manifest-key <file>',
      'a public key that may sign the manifest (default: the promotion keys)',
      repeatable,
    )
    .addOption(tenantOption('the tenant that it must be of'))
    .action(verify);
}
