import { readFileSync, statSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { signatureIn, signBlob } from '../../evidence/bundle.js';
import { openKeyFile } from '../../evidence/config-files.js';
import { keyId } from '../../evidence/keys.js';
import { AirlockError } from '../../json/error.js';
import { sha256 } from '../../json/index.js';
import { bundlePathFor } from '../bundle-path.js';
import { print, printJson, readInput } from '../io.js';

/** Signing again replaces a bundle. A slip in `--bundle` must not replace the key or the payload. */
function refuseToReplaceOtherFile(path: string): void {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return;
  const content = readFileSync(path);
  if (content.length > 0 && signatureIn(content) === undefined) {
    throw new AirlockError('file_exists', `${path} exists and is not a bundle`);
  }
}

async function sign(file: string, options: { key: string; bundle?: string; json?: boolean }): Promise<void> {
  const bundle = bundlePathFor(file, options.bundle);
  refuseToReplaceOtherFile(bundle);
  const signer = await openKeyFile(options.key);
  const payload = await readInput(file);
  writeFileSync(bundle, await signBlob(payload, signer), { mode: 0o644 });

  const result = { bundle, sha256: sha256(payload), keyId: keyId(signer.publicKey) };
  if (options.json) printJson(result);
  else print(`bundle  ${bundle}\nsha256  ${result.sha256}\nkey id  ${result.keyId}`);
}

export default function define(command: Command): void {
  command
    .argument('<file>', 'the file to sign, or - for standard input')
    .requiredOption('--key <file>', 'the private key; its password is COSIGN_PASSWORD')
    .option('--bundle <file>', 'where to write the cosign bundle (default: FILE.bundle)')
    .option('--json', 'print the result as JSON')
    .action(sign);
}
