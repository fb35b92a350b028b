import { chmodSync, chownSync, existsSync, realpathSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { signBlob } from '../../evidence/bundle.js';
import { openKeyFile } from '../../evidence/config-files.js';
import { readTrustedFile } from '../../evidence/files.js';
import { checkSigner } from '../../evidence/keys.js';
import type { SignedPolicy } from '../../evidence/policy.js';
import { within } from '../../evidence/within.js';
import { sha256 } from '../../json/index.js';
import { checkPolicies, POLICY_DOCUMENTS, POLICY_NAMES, type PolicyName, type SignedPolicies } from '../policies.js';
import { openKeyrings, readConfig } from './config.js';
import { CONFIG_FILES, indentedJson } from './init.js';
import { required } from './setup.js';

/** A reader sees the old file or the new one, never a part of either, and can read it if it could before. */
function replaceFile(name: string, content: Buffer): void {
  const old = statSync(name, { throwIfNoEntry: false });
  const path = old ? realpathSync(name) : name;
  const temporary = `${path}.${process.pid}.tmp`;
  writeFileSync(temporary, content, { mode: 0o600, flag: 'wx', flush: true });
  if (old) chownSync(temporary, -1, old.gid);
  chmodSync(temporary, old?.mode ?? 0o644);
  renameSync(temporary, path);
}

/**
 * Checks the policies of a deployment as they are now on disk, signs them, and pins them in its configuration files.
 * Nothing is written unless all are in order. Returns the new digest of each policy that changed.
 */
export async function applyPolicies(folder: string, keyPath: string): Promise<Partial<Record<PolicyName, string>>> {
  const configPath = join(folder, 'airlock.json');
  const config = await readConfig(configPath);
  const signer = await openKeyFile(keyPath, undefined);
  await within(keyPath, async () =>
    checkSigner(signer, required((await openKeyrings(config, configPath)).policy, 'keys.policy')),
  );

  const policies: Partial<Record<PolicyName, SignedPolicy<unknown>>> = {};
  const writes = new Map<string, Buffer>();
  for (const name of POLICY_NAMES) {
    const pin = config.policies?.[name];
    if (pin === undefined) continue;
    const path = resolve(folder, pin.path);
    let payload = readTrustedFile(path);
    const [was, is] = [config.policies?.validation?.sha256, policies.validation?.sha256];
    if (name === 'promotion' && was !== undefined && is !== undefined && was !== is) {
      // It names the validation policy by digest, and so follows it.
      payload = Buffer.from(payload.toString('latin1').replace(was, is), 'latin1');
      writes.set(path, payload);
    }
    const value = await within(path, () => POLICY_DOCUMENTS[name].read(payload));
    policies[name] = { value, payload, sha256: sha256(payload), bundle: await signBlob(payload, signer) };
    writes.set(resolve(folder, pin.bundle), policies[name].bundle);
  }
  checkPolicies(policies as SignedPolicies, config.keys?.projection?.private !== undefined);

  // airlock.json comes last, so that a run that was cut short can be run again.
  for (const path of CONFIG_FILES.map((name) => join(folder, name))
    .filter(existsSync)
    .reverse()) {
    const other = await readConfig(path);
    if (other.policies === undefined) continue;
    for (const [name, pin] of Object.entries(other.policies))
      pin.sha256 = policies[name as PolicyName]?.sha256 ?? pin.sha256;
    writes.set(path, indentedJson(other));
  }
  for (const [path, content] of writes) replaceFile(path, content);

  const changed = POLICY_NAMES.filter((name) => policies[name]?.sha256 !== config.policies?.[name]?.sha256);
  return Object.fromEntries(changed.map((name) => [name, policies[name]?.sha256]));
}
