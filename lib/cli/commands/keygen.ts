import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { encryptPrivateKey, generateKeyPair, keyId, readPublicKey } from '../../evidence/keys.js';
import { AirlockError } from '../../json/error.js';
import { print, printJson } from '../io.js';

async function keygen(prefix: string, options: { json?: boolean }): Promise<void> {
  const privateKey = `${prefix}.key`;
  const publicKey = `${prefix}.pub`;
  const taken = [privateKey, publicKey].find((path) => existsSync(path));
  if (taken !== undefined) throw new AirlockError('file_exists', `${taken} exists, and a key is never overwritten`);

  const { privatePem, publicPem } = generateKeyPair();
  const password = process.env.COSIGN_PASSWORD;
  const encrypted = password !== undefined;
  const privateText = encrypted ? await encryptPrivateKey(privatePem, password) : privatePem;
  mkdirSync(dirname(privateKey), { recursive: true, mode: 0o755 });
  writeFileSync(privateKey, privateText, { flag: 'wx', mode: 0o600 });
  writeFileSync(publicKey, publicPem, { flag: 'wx', mode: 0o644 });

  const id = keyId(readPublicKey(publicPem));
  if (options.json) return printJson({ privateKey, publicKey, keyId: id, encrypted });
  print(`private key  ${privateKey} (${password ? 'encrypted with COSIGN_PASSWORD' : 'no password'})`);
  print(`public key   ${publicKey}\nkey id       ${id}`);
}

export default function define(command: Command): void {
  command
    .argument('<prefix>', 'writes PREFIX.key and PREFIX.pub')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', "\nThe private key is PKCS#8, or cosign's encrypted file if COSIGN_PASSWORD is set.")
    .action(keygen);
}
