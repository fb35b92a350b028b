import type { Command } from 'commander';
import { AirlockError } from '../../json/error.js';
import { checkRef } from '../../quarantine/arguments.js';
import type { Deployment } from '../../quarantine/operations/deployment.js';
import { type Explanation, explain } from '../../quarantine/operations/explain.js';
import { type DeploymentOptions, operating, tenantOption, withDeployment } from '../deployment-options.js';
import { EXIT, print, printError, printJson } from '../io.js';
import { describeFault, printFields } from '../reports.js';

interface Options extends DeploymentOptions {
  readonly tenant: string;
  readonly raw?: boolean;
}

function printExplanation(explanation: Explanation): void {
  const { record, receipt, decision, validation, revocation, fault, meaning } = explanation;
  const evidence = record.erased_at === null ? 'verified' : 'erased';
  printFields({
    id: record.quarantine_id,
    state: record.state,
    reason: meaning ? `${record.reason}: ${meaning}` : record.reason,
    found: (validation?.codes ?? [record.codes]).join(', '),
    at: validation?.fields?.join(', '),
    remedy: record.state === 'REJECTED' || record.state === 'EXPIRED' ? explanation.remedy : null,
    route: `${record.source_agent_id} -> ${record.target_agent_id}`,
    'work scope': record.work_scope_id,
    body: receipt && `${receipt.dialect} ${receipt.direction}, SHA-256 ${receipt.raw_sha256}`,
    message: receipt?.message_id,
    task: receipt?.task_id,
    readmits: receipt?.readmits,
    'readmitted as': explanation.readmittedAs,
    'merged into': decision?.outcome === 'MERGED' ? decision.merged_into : null,
    quarantined: record.created_at,
    decided: decision?.issued_at,
    loaded: record.loaded_at,
    revoked: revocation?.issued_at,
    expires: record.expires_at,
    erased: record.erased_at,
    'validation policy': validation?.policy_sha256,
    evidence: fault === undefined ? evidence : describeFault(fault),
  });
}

async function show(deployment: Deployment, id: string, options: Options): Promise<void> {
  const ref = checkRef(id.trim(), options);
  const database = await (options.raw ? deployment.login('auditor') : deployment.login('operator', 'auditor'));
  const explanation = await explain(database, await deployment.keyrings(), ref, options.raw === true);
  const { raw, fault } = explanation;
  if (options.raw && raw === undefined) throw new AirlockError('erased', "The record's bytes are no longer stored");
  if (fault !== undefined) process.exitCode = EXIT.error;

  if (options.json) return printJson({ ...explanation, raw: raw?.toString('base64') });
  if (raw === undefined) return printExplanation(explanation);
  if (fault !== undefined) printError(describeFault(fault));
  print(raw.toString());
}

export default function define(command: Command): void {
  operating(command)
    .argument('<id>', "the record's id")
    .addOption(tenantOption().makeOptionMandatory())
    .option('--raw', "print the peer's bytes, escaped for the terminal (base64 with --json); needs the auditor login")
    .action((id: string, options: Options) => withDeployment(options, (deployment) => show(deployment, id, options)));
}
