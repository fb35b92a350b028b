import type { Command } from 'commander';
import { type CardChange, diffAgentCard } from '../../discovery/card/diff.js';
import { compilePolicy } from '../../discovery/card/policy.js';
import { CARD_POLICY } from '../../discovery/card/policy-document.js';
import { within } from '../../evidence/within.js';
import { AirlockError } from '../../json/error.js';
import { reportRefusal } from '../errors.js';
import { EXIT, escapeLine, print, printJson, readInput } from '../io.js';

async function diff(file: string, options: { url: string; policy: string; json?: boolean }): Promise<void> {
  const policy = await readInput(options.policy);
  const route = within(options.policy, () => compilePolicy(CARD_POLICY.read(policy))).route(options.url);
  if (route === undefined) throw new AirlockError('card_route_unknown', `The policy has no route for ${options.url}`);
  const bytes = await readInput(file);
  let changes: CardChange[];
  try {
    changes = diffAgentCard(bytes, route);
  } catch (error) {
    return reportRefusal(error, file, options.json);
  }
  process.exitCode = changes.length === 0 ? EXIT.pass : EXIT.refused;
  if (options.json) return printJson({ changes });
  if (changes.length === 0) print('The card says what its route pins. Signatures were not checked.');
  for (const { field, removed, added } of changes) {
    print(field);
    for (const value of removed) print(`  - ${escapeLine(value)}`);
    for (const value of added) print(`  + ${escapeLine(value)}`);
  }
}

export default function define(command: Command): void {
  command
    .requiredOption('--url <url>', 'the address that the card was fetched from')
    .requiredOption('--policy <file>', 'the card policy, signed or not')
    .option('--json', 'print the changes as JSON')
    .action(diff);
}
