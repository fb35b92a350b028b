// The pipeline's evidence and discovery's route decisions meet here, since neither flow imports the other.
import { createWriteStream, existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { exportDecisions } from '../../discovery/export.js';
import { replayDecision } from '../../discovery/replay.js';
import { openKeyFile, readPublicKeyFile } from '../../evidence/config-files.js';
import { Keyring } from '../../evidence/keys.js';
import { AirlockError } from '../../json/error.js';
import { checkId } from '../../quarantine/arguments.js';
import { mismatch } from '../../quarantine/bindings.js';
import { Deployment } from '../../quarantine/operations/deployment.js';
import { exportEvidence } from '../../quarantine/operations/export.js';
import { extractRecord } from '../../quarantine/operations/extract.js';
import type { Fault } from '../../quarantine/operations/reasons.js';
import { verifyExport } from '../../quarantine/operations/verify.js';
import { KEY_NAMES, required, type Trust } from '../../quarantine/setup/setup.js';
import {
  type DeploymentOptions,
  moduleOption,
  operating,
  tenantOption,
  withDeployment,
} from '../deployment-options.js';
import { exitCodeOf, print, printJson, repeatable, streamInput } from '../io.js';
import { withProgress } from '../progress.js';
import { printFields, printReport } from '../reports.js';

interface ExportOptions extends DeploymentOptions {
  readonly tenant: string;
  readonly out?: string;
  readonly key?: string;
}

interface VerifyOptions extends DeploymentOptions {
  readonly tenant?: string;
  readonly keys?: string;
  readonly manifestKey?: string[];
}

const MEBIBYTE = 1024 * 1024;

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

async function* measured(
  path: string | undefined,
  progress: (done: number, total?: number) => void,
): AsyncGenerator<Buffer> {
  const size = path === undefined ? undefined : statSync(path, { throwIfNoEntry: false })?.size;
  let read = 0;
  for await (const chunk of streamInput(path)) {
    yield chunk;
    read += chunk.length;
    progress(Math.floor(read / MEBIBYTE), size ? Math.ceil(size / MEBIBYTE) : undefined);
  }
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

async function extract(path: string, id: string, { out, json }: { out: string; json?: boolean }): Promise<void> {
  const wanted = checkId(id.trim());
  const { files, signed } = await withProgress('MiB', (progress) => extractRecord(measured(path, progress), wanted));
  mkdirSync(out, { recursive: true, mode: 0o700 });
  if (readdirSync(out).length > 0) throw new AirlockError('already_exists', `${out} is not empty`);
  for (const [name, bytes] of files) writeFileSync(join(out, name), bytes, { flag: 'wx', mode: 0o600 });
  if (json) printJson({ files: [...files.keys()], signed });
  else printFields(Object.fromEntries(signed.map(({ file, key }) => [join(out, file), `check it under ${key}.pub`])));
}

export default function define(command: Command): void {
  operating(command.command('export'))
    .description("Write one tenant's evidence, raw bytes included, as lines of JSON")
    .addOption(tenantOption().makeOptionMandatory())
    .option('--out <file>', 'where to write it (default: standard output)')
    .option('--key <file>', 'the private key that signs the manifest (default: the promotion key)')
    .addOption(moduleOption())
    .action((options: ExportOptions) => withDeployment(options, (deployment) => exportTo(deployment, options)));
  operating(command.command('verify'))
    .description('Replay every signature, digest and binding of an export, offline')
    .argument('[file]', 'the export (default: standard input)')
    .addOption(new Option('--keys <dir>', "a folder of public keys, in place of the configuration's"))
    .option(
      '--manifest-key <file>',
      'a public key that may sign the manifest (default: the promotion keys)',
      repeatable,
    )
    .addOption(tenantOption('the tenant that it must be of'))
    .action(verify);
  command
    .command('extract')
    .description("Write one record's signed documents and bundles as files, for cosign")
    .argument('<file>', 'the export, or - for standard input')
    .argument('<id>', "the record's id")
    .requiredOption('--out <dir>', 'a new or empty folder')
    .option('--json', 'print JSON')
    .action(extract);
}
