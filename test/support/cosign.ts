// Stock cosign, always without a network: left to itself it contacts Sigstore's public services.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type RunResult, run } from './cli.js';
import { canRun } from './programs.js';

export const hasCosign = canRun('unshare', '-n', 'cosign', 'version');
export const COSIGN_PASSWORD = 'correct horse';

export function cosign(folder: string, ...words: string[]): Promise<RunResult> {
  return run('unshare', ['-n', 'cosign', ...words], { cwd: folder, env: { COSIGN_PASSWORD, HOME: folder } });
}

/** Signs a file in the folder with an encrypted key there, and writes FILE.bundle. */
export async function cosignSign(folder: string, key: string, file: string, ...more: string[]): Promise<void> {
  const offline = ['--yes', '--tlog-upload=false', '--use-signing-config=false'];
  const result = await cosign(
    folder,
    'sign-blob',
    ...offline,
    ...more,
    '--key',
    key,
    '--bundle',
    `${file}.bundle`,
    file,
  );
  if (result.status !== 0) throw new Error(result.stderr);
}

/** Whether cosign accepts a file in the folder with its v0.3 bundle, FILE.bundle. */
export async function cosignAccepts(folder: string, key: string, file: string, hash = 'sha256'): Promise<boolean> {
  writeFileSync(join(folder, 'root.json'), '{"mediaType":"application/vnd.dev.sigstore.trustedroot+json;version=0.1"}');
  const offline = [
    '--insecure-ignore-tlog',
    '--offline',
    '--trusted-root',
    'root.json',
    '--signature-digest-algorithm',
    hash,
  ];
  return (
    (await cosign(folder, 'verify-blob', ...offline, '--key', key, '--bundle', `${file}.bundle`, file)).status === 0
  );
}
