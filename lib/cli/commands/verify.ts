import type { Command } from 'commander';
import { MAX_BUNDLE_BYTES, signatureIn } from '../../evidence/bundle.js';
import { readPublicKeyFile } from '../../evidence/config-files.js';
import { Keyring } from '../../evidence/keys.js';
import { AirlockError } from '../../json/error.js';
import { sha256 } from '../../json/index.js';
import { bundlePathFor } from '../bundle-path.js';
import { exitCodeOf, print, printJson, readInput, repeatable } from '../io.js';

async function verify(file: string, options: { key: string[]; bundle?: string; json?: boolean }): Promise<void> {
  const keyring = new Keyring(options.key.map(readPublicKeyFile));
  const bundle = bundlePathFor(file, options.bundle);
  const signature = signatureIn(await readInput(bundle, MAX_BUNDLE_BYTES));
  if (signature === undefined) throw new AirlockError('invalid_bundle', `${bundle} is not a cosign bundle`);
  const payload = await readInput(file);

  const keyId = keyring.verify(payload, signature);
  const outcome = keyId === undefined ? 'FAIL' : 'PASS';
  if (options.json) printJson({ outcome, sha256: sha256(payload), keyId });
  else if (keyId === undefined) print('FAIL: none of the keys signed these exact bytes');
  else print(`PASS: signed by key ${keyId}`);
  process.exitCode = exitCodeOf(outcome);
}

export default function define(command: Command): void {
  command
    .argument('<file>', 'the signed file, or - for standard input')
    .requiredOption('--key <file>', 'a public key; repeat it to accept any of several', repeatable)
    .option('--bundle <file>', 'the cosign bundle, in either form (default: FILE.bundle)')
    .option('--json', 'print the result as JSON')
    .action(verify);
}
