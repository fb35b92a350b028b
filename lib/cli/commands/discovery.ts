import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { type DiscoveryConfig, readConfig, readDeployment } from '../../discovery/config-file.js';
import { Discovery } from '../../discovery/discovery.js';
import { loadTrust } from '../../discovery/trust.js';
import { signBlob } from '../../evidence/bundle.js';
import { beside, openKeyFile } from '../../evidence/config-files.js';
import { readTrustedFile } from '../../evidence/files.js';
import type { PolicySource } from '../../evidence/policy.js';
import { sha256 } from '../../json/index.js';
import { escapeLine, exitCodeOf, print, printJson, repeatable } from '../io.js';

const CONFIG_FILE = 'discovery.json';
const POLICY_FILES = {
  profile: 'discovery-profile.json',
  card_policy: 'card-policy.json',
  manifest_policy: 'manifest-policy.json',
} as const;

type PolicyField = keyof typeof POLICY_FILES;

async function sign(folder: string, options: { key?: string }): Promise<void> {
  const configPath = join(folder, CONFIG_FILE);
  const config: Partial<DiscoveryConfig> = existsSync(configPath) ? readConfig(configPath) : {};
  const { policyKeys } = readDeployment(configPath, config.deployment);
  const signer = await openKeyFile(options.key ?? join(folder, 'keys', 'policy.key'));
  const signed: Partial<Record<PolicyField, PolicySource>> = {};
  const fields = Object.keys(POLICY_FILES) as PolicyField[];
  for (const field of fields) {
    // A policy that is pinned already stays where the operator put it.
    const path = config[field]?.path ?? POLICY_FILES[field];
    if (field !== 'profile' && path === POLICY_FILES[field] && !existsSync(beside(configPath, path))) {
      config[field] = undefined;
      continue;
    }
    const policy = readTrustedFile(beside(configPath, path));
    const digest = sha256(policy);
    signed[field] = { policy, bundle: await signBlob(policy, signer), publicKey: policyKeys, sha256: digest };
    config[field] = { ...config[field], path, sha256: digest };
  }
  // Nothing is written unless a gateway could open it.
  const { profile, card_policy: cardPolicy, manifest_policy: manifestPolicy } = signed;
  loadTrust({ profile: profile as PolicySource, cardPolicy, manifestPolicy });

  for (const field of fields) {
    const [pin, source] = [config[field], signed[field]];
    if (pin === undefined || source === undefined) continue;
    writeFileSync(beside(configPath, pin.bundle ?? `${pin.path}.bundle`), source.bundle, { mode: 0o644 });
    print(`${pin.sha256}  ${pin.path}`);
  }
  writeFileSync(configPath, `${JSON.stringify(config, null, 2)}\n`, { mode: 0o644 });
}

interface ResolveFlags {
  readonly config: string;
  readonly tenant: string;
  readonly binding?: string[];
  readonly json?: boolean;
}

async function resolveAgent(target: string, { config, tenant, binding, json }: ResolveFlags): Promise<void> {
  const discovery = await Discovery.open(config);
  const bindings = binding ?? ['JSONRPC', 'HTTP+JSON'];
  const result = await discovery.resolve(target, { tenant, bindings }).finally(() => discovery.close());
  process.exitCode = exitCodeOf(result.outcome);
  if (result.outcome !== 'PASS') {
    return json ? printJson(result) : print(`${result.outcome} ${result.reason}: ${result.detail}`);
  }
  if (json) return printJson(JSON.parse(result.decision.payload));
  const { url, protocol_binding, protocol_version } = result.interface;
  print(escapeLine(`PASS ${url} ${protocol_binding} ${protocol_version}`));
  print(`decision ${result.decision.id}, until ${new Date(result.expiresAt).toISOString()}`);
}

export default function define(command: Command): void {
  command
    .command('sign')
    .description(`Check and sign ${Object.values(POLICY_FILES).join(', ')}, and pin them in ${CONFIG_FILE}`)
    .argument('<dir>', 'the folder that `airlock init` wrote')
    .option('--key <file>', 'the policy key; its password is COSIGN_PASSWORD (default: DIR/keys/policy.key)')
    .action(sign);
  command
    .command('resolve')
    .description('Make and store a route decision')
    .argument('<agent>', 'a name or a card URL')
    .requiredOption('--config <file>', CONFIG_FILE)
    .requiredOption('--tenant <id>', 'the tenant for which to decide')
    .option('--binding <name>', 'a binding that the client speaks (default: JSONRPC and HTTP+JSON)', repeatable)
    .option('--json', 'print the decision or the denial as JSON')
    .action(resolveAgent);
}
