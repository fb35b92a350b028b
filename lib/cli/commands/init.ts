import { type Command, InvalidArgumentError } from 'commander';
import type { Peer } from '../../quarantine/policies.js';
import { initialize } from '../../quarantine/setup/init.js';
import { adminUrlOption } from '../database-option.js';
import { print, repeatable } from '../io.js';

/** Ids such as SPIFFE's hold colons of their own, so `=>` may stand in place of the colon. */
function addPeer(pair: string, earlier: readonly Peer[] = []): Peer[] {
  const [source, target, ...rest] = pair.split(pair.includes('=>') ? '=>' : ':').map((name) => name.trim());
  if (source && target && rest.length === 0) return [...earlier, { source, target }];
  throw new InvalidArgumentError("It must be SOURCE:TARGET, or 'SOURCE=>TARGET' if either has a colon.");
}

async function init(folder: string, options: { database: string; peer: Peer[]; tenant?: string[] }): Promise<void> {
  const path = await initialize(folder, { adminUrl: options.database, peers: options.peer, tenants: options.tenant });
  print(`Wrote keys, signed policies and configuration to ${folder}, and set up the database.`);
  print(`Next: const airlock = await Airlock.open(${JSON.stringify(path)});`);
}

export default function define(command: Command): void {
  command
    .argument('<dir>', 'where keys, policies and configuration are written')
    .addOption(adminUrlOption().makeOptionMandatory())
    .requiredOption('--peer <source:target>', 'an agent that may send to another; repeat for more', addPeer)
    .option('--tenant <name>', 'confine the new logins to this tenant; repeat for more', repeatable)
    .action(init);
}
