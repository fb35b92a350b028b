import type { Command } from 'commander';
import defineDiff from './card-diff.js';
import definePin from './card-pin.js';
import defineSign from './card-sign.js';
import defineVerify from './card-verify.js';

export default function define(command: Command): void {
  const subcommand = (name: string, summary: string): Command =>
    command.command(name).description(summary).argument('<card>', 'the Agent Card, or - for standard input');
  definePin(subcommand('pin', 'Print a policy that approves this card, to review and sign'));
  defineVerify(subcommand('verify', 'Check a card against a signed policy'));
  defineDiff(subcommand('diff', 'Show how a card differs from its route'));
  defineSign(subcommand('sign', 'Print the card with its signatures'));
}
