// discovery.json pins the policies. The keys and the login are those that `airlock init` wrote beside it.
import { type Static, Type } from '@sinclair/typebox';
import {
  beside,
  KeyFiles,
  openKeyFile,
  readDocumentFile,
  readKeyring,
  readPolicyFiles,
} from '../evidence/config-files.js';
import { defineDocument } from '../evidence/document.js';
import { checkSigner, type Keyring, type Signer } from '../evidence/keys.js';
import { Exact, Text } from './schema.js';
import type { DiscoveryPolicies } from './trust.js';

const Pin = Exact({ path: Text, sha256: Text, bundle: Type.Optional(Text) });
const ConfigSchema = Exact({
  deployment: Type.Optional(Text),
  profile: Pin,
  card_policy: Type.Optional(Pin),
  manifest_policy: Type.Optional(Pin),
});
const ConfigDocument = defineDocument(ConfigSchema, 'operator');
export type DiscoveryConfig = Static<typeof ConfigSchema>;

// Only the part of the deployment's file that discovery reads.
const DeploymentDocument = defineDocument(
  Type.Object({
    databases: Type.Object({ discovery: Type.Optional(Text) }),
    keys: Type.Object({ discovery: KeyFiles, policy: KeyFiles }),
  }),
);

interface Deployment {
  readonly databaseUrl: string | undefined;
  readonly discoveryKeyPath: string | undefined;
  readonly discoveryKeys: Keyring;
  readonly policyKeys: Keyring;
}

export function readDeployment(configPath: string, file = 'airlock.json'): Deployment {
  const path = beside(configPath, file);
  const { databases, keys } = readDocumentFile(DeploymentDocument, path, { secret: true });
  return {
    databaseUrl: databases.discovery,
    discoveryKeyPath: keys.discovery.private && beside(path, keys.discovery.private),
    discoveryKeys: readKeyring(keys.discovery, path),
    policyKeys: readKeyring(keys.policy, path),
  };
}

export function readConfig(path: string): DiscoveryConfig {
  return readDocumentFile(ConfigDocument, path);
}

interface ConfiguredParts extends DiscoveryPolicies {
  readonly signer: Signer | undefined;
  readonly database: string | undefined;
}

/** The key file is not opened when the program brings its own signer. */
export async function openConfigFile(
  path: string,
  given: { readonly signer?: Signer; readonly password?: string },
): Promise<ConfiguredParts> {
  const config = readConfig(path);
  const { databaseUrl, discoveryKeyPath, discoveryKeys, policyKeys } = readDeployment(path, config.deployment);
  const signer = given.signer ?? (discoveryKeyPath ? await openKeyFile(discoveryKeyPath, given.password) : undefined);
  // Otherwise the auditor, who has only the listed keys, could verify none of its decisions.
  if (signer !== undefined) await checkSigner(signer, discoveryKeys);
  return {
    profile: readPolicyFiles(config.profile, path, policyKeys),
    cardPolicy: config.card_policy && readPolicyFiles(config.card_policy, path, policyKeys),
    manifestPolicy: config.manifest_policy && readPolicyFiles(config.manifest_policy, path, policyKeys),
    signer,
    database: databaseUrl,
  };
}
