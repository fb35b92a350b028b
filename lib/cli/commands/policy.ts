import { join } from 'node:path';
import type { Command } from 'commander';
import { applyPolicies } from '../../quarantine/setup/apply.js';
import { print } from '../io.js';

async function apply(folder: string, options: { key?: string }): Promise<void> {
  const changed = Object.entries(await applyPolicies(folder, options.key ?? join(folder, 'keys', 'policy.key')));
  for (const [name, digest] of changed) print(`Pinned the ${name} policy at ${digest}.`);
  print(changed.length > 0 ? 'Running gateways take it up on reload().' : 'No policy has changed.');
}

export default function define(command: Command): void {
  command
    .command('apply')
    .description("Check the edited policies, sign them, and pin them in the folder's configuration files")
    .argument('<dir>', 'the folder that `airlock init` wrote')
    .option('--key <file>', 'the private key that signs policies (default: DIR/keys/policy.key)')
    .action(apply);
}
