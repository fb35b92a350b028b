import type { Command } from 'commander';
import { describeAuthentication } from '../../discovery/card/claims.js';
import { loadCardPolicy, verifyAgentCard } from '../../discovery/card/index.js';
import type { VerifiedCard } from '../../discovery/card/types.js';
import { readPublicKeyFile } from '../../evidence/config-files.js';
import { readTrustedFile } from '../../evidence/files.js';
import { Keyring } from '../../evidence/keys.js';
import { bundlePathFor } from '../bundle-path.js';
import { describeDenial } from '../card-denial.js';
import { escapeLine, exitCodeOf, print, printJson, readInput, repeatable } from '../io.js';

interface Options {
  url: string;
  policy: string;
  bundle?: string;
  policyKey: string;
  sha256: string;
  binding?: string[];
  json?: boolean;
}

const STANDARD_BINDINGS = ['JSONRPC', 'HTTP+JSON', 'GRPC'];

function describePass({ route, rule, kid, authentication, uncovered, codes }: VerifiedCard): string {
  const { url, protocol_binding, protocol_version } = route.selected_interface;
  const alternatives = authentication === 'unknown' ? [authentication] : describeAuthentication(authentication);
  const rows = {
    endpoint: `${url} (${protocol_binding} ${protocol_version})`,
    rule,
    key: kid,
    authentication: alternatives.join(' or '),
    uncovered: uncovered.join(', '),
    findings: codes.join(', '),
  };
  const lines = Object.entries(rows).map(([label, value]) => label.padEnd(16) + escapeLine(value || 'none'));
  return ['PASS', ...lines].join('\n');
}

async function verify(file: string, options: Options): Promise<void> {
  const policy = loadCardPolicy({
    policy: readTrustedFile(options.policy),
    bundle: readTrustedFile(bundlePathFor(options.policy, options.bundle)),
    publicKey: new Keyring([readPublicKeyFile(options.policyKey)]),
    sha256: options.sha256,
  });
  const bindings = options.binding ?? STANDARD_BINDINGS;
  const result = verifyAgentCard(await readInput(file), { policy, cardUrl: options.url, bindings });
  if (options.json) printJson(result);
  else print(result.outcome === 'PASS' ? describePass(result) : describeDenial(result));
  process.exitCode = exitCodeOf(result.outcome);
}

export default function define(command: Command): void {
  command
    .requiredOption('--url <url>', 'the address that the card was fetched from')
    .requiredOption('--policy <file>', 'the card policy')
    .option('--bundle <file>', "the policy's signature (default: POLICY.bundle)")
    .requiredOption('--policy-key <file>', 'the public key that signs policies')
    .requiredOption('--sha256 <hex>', "the policy's pinned digest")
    .option(
      '--binding <name>',
      `a binding that the caller speaks (default: ${STANDARD_BINDINGS.join(', ')})`,
      repeatable,
    )
    .option('--json', 'print the result as JSON')
    .action(verify);
}
