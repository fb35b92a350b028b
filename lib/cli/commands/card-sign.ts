import type { Command } from 'commander';
import { type SignCardOptions, type SignedCard, signAgentCard } from '../../discovery/card/index.js';
import { openKeyFile } from '../../evidence/config-files.js';
import { AirlockError } from '../../json/error.js';
import { reportRefusal } from '../errors.js';
import { print, printError, readInput } from '../io.js';

async function sign(file: string, options: Omit<SignCardOptions, 'key'> & { key: string }): Promise<void> {
  const key = await openKeyFile(options.key);
  const card = await readInput(file);
  let signed: SignedCard;
  try {
    signed = await signAgentCard(card, { ...options, key });
  } catch (error) {
    if (error instanceof AirlockError && error.code === 'invalid_key') throw error;
    return reportRefusal(error, file);
  }
  const { bytes, withheld } = signed;
  print(bytes.toString());
  if (withheld.length === 0) return;
  printError(`not signed under ${withheld.join(' or ')}, which would leave a security field or the endpoint unsigned`);
  if (withheld.includes('pruned')) printError('the JavaScript and Python SDKs will not accept this card');
}

export default function define(command: Command): void {
  command
    .requiredOption('--key <file>', 'a P-256, Ed25519 or RSA private key; its password is COSIGN_PASSWORD')
    .requiredOption('--kid <id>', 'the name that verifiers know the key by')
    .option('--jku <url>', 'where the public key is published')
    .option('--keep-signatures', 'add to the signatures instead of replacing them, to rotate a key')
    .option('--allow-pruned-security', 'sign for the JavaScript and Python SDKs even if that drops a security field')
    .action(sign);
}
