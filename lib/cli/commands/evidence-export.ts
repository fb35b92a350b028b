import { createWriteStream, existsSync, rmSync, statSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { exportDecisions } from '../../discovery/export.js';
import { openKeyFile } from '../../evidence/config-files.js';
import { AirlockError } from '../../json/error.js';
import type { Deployment } from '../../quarantine/operations/deployment.js';
import { exportEvidence } from '../../quarantine/operations/export.js';
import {
  type DeploymentOptions,
  moduleOption,
  operating,
  tenantOption,
  withDeployment,
} from '../deployment-options.js';
import { print, printJson } from '../io.js';
import { withProgress } from '../progress.js';

interface ExportOptions extends DeploymentOptions {
  readonly tenant: string;
  readonly out?: string;
  readonly key?: string;
}

async function exportTo(deployment: Deployment, { tenant, out, key, json }: ExportOptions): Promise<void> {
  if (out === undefined && process.stdout.isTTY)
    throw new AirlockError('invalid_argument', 'Give --out, or redirect the output');
  if (out !== undefined && existsSync(out))
    throw new AirlockError('already_exists', `${out} exists, and an export never replaces a file`);
  const signer = await (key === undefined ? deployment.promotionSigner() : openKeyFile(key));
  const database = await deployment.login('auditor');
  await withProgress('records', async (progress) => {
    const lines = exportEvidence({ database, tenant, signer, others: exportDecisions(database, tenant), progress });
    if (out === undefined) return pipeline(lines, process.stdout, { end: false });
    // For its owner alone, as it holds the peers' raw bytes.
    await pipeline(lines, createWriteStream(out, { flags: 'wx', mode: 0o600, flush: true })).catch((error) => {
      if (error.code !== 'EEXIST') rmSync(out, { force: true });
      throw error;
    });
  });
  if (out === undefined) return;
  if (json) printJson({ tenant, path: out, bytes: statSync(out).size });
  else print(`Wrote ${out}.`);
}

export default function define(command: Command): void {
  operating(command)
    .addOption(tenantOption().makeOptionMandatory())
    .option('--out <file>', 'where to write it (default: standard output)')
    .option('--key <file>', 'the private key that signs the manifest (default: the promotion key)')
    .addOption(moduleOption())
    .action((options: ExportOptions) => withDeployment(options, (deployment) => exportTo(deployment, options)));
}
