import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { readConfig, readDeployment } from '../../discovery/config-file.js';
import { Discovery } from '../../discovery/discovery.js';
import { loadTrust } from '../../discovery/trust.js';
import { signBlob } from '../../evidence/bundle.js';
import { openKeyFile } from '../../evidence/config-files.js';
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

async function sign(folder: string, options: { key?: string }): Promise<void> {
  const configPath = join(folder, CONFIG_FILE);
  const deployment = existsSync(configPath) ? readConfig(configPath).deployment : undefined;
  const { policyKeys } = readDeployment(configPath, deployment);
  const signer = await openKeyFile(options.key ?? join(folder, 'keys', 'policy.key'));
  const signFile = async (file: string): Promise<PolicySource> => {
    const policy = readTrustedFile(join(folder, file));
    return { policy, bundle: await signBlob(policy, signer), publicKey: policyKeys, sha256: sha256(policy) };
  };
  const signIfPresent = (file: string): Promise<PolicySource> | undefined =>
    existsSync(join(folder, file)) ? signFile(file) : undefined;
  const signed = {
    profile: await signFile(POLICY_FILES.profile),
    card_policy: await signIfPresent(POLICY_FILES.card_policy),
    manifest_policy: await signIfPresent(POLICY_FILES.manifest_policy),
  };
  // Nothing is written unless a gateway could open it.
  loadTrust({ profile: signed.profile, cardPolicy: signed.card_policy, manifestPolicy: signed.manifest_policy });

  const pins: Record<string, { path: string; sha256: string }> = {};
  for (const [name, path] of Object.entries(POLICY_FILES)) {
    const source = signed[name as keyof typeof signed];
    if (source === undefined) continue;
    writeFileSync(join(folder, `${path}.bundle`), source.bundle, { mode: 0o644 });
    pins[name] = { path, sha256: source.sha256 };
    print(`${source.sha256}  ${path}`);
  }
  writeFileSync(configPath, `${JSON.stringify({ deployment, ...pins }, null, 2)}\n`, { mode: 0o644 });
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
