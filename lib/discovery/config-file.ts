// discovery.json pins the policies. The keys and the login are those that `airlock init` wrote beside it.
import { dirname, resolve } from 'node:path';
import { type Static, Type } from '@sinclair/typebox';
import { type Document, defineDocument } from '../evidence/document.js';
import { readTrustedFile } from '../evidence/files.js';
import { checkSigner, Keyring, openSigner, readPublicKey, type Signer } from '../evidence/keys.js';
import type { PolicySource } from '../evidence/policy.js';
import { Exact, Text, within } from './schema.js';
import type { DiscoveryPolicies } from './trust.js';

const Pin = Exact({ path: Text, sha256: Text, bundle: Type.Optional(Text) });
const ConfigSchema = Exact({
  deployment: Type.Optional(Text),
  profile: Pin,
  card_policy: Type.Optional(Pin),
  manifest_policy: Type.Optional(Pin),
});
const ConfigDocument = defineDocument(ConfigSchema);
export type DiscoveryConfig = Static<typeof ConfigSchema>;

const Keys = Type.Object({
  private: Type.Optional(Text),
  public: Type.Array(Text),
  revoked: Type.Optional(Type.Array(Text)),
});
// Only the part of the deployment's file that discovery reads.
const DeploymentDocument = defineDocument(
  Type.Object({
    databases: Type.Object({ discovery: Type.Optional(Text) }),
    keys: Type.Object({ discovery: Keys, policy: Keys }),
  }),
);

export const DEPLOYMENT_FILE = 'airlock.json';

export interface Deployment {
  readonly databaseUrl: string | undefined;
  readonly discoveryKeyPath: string | undefined;
  readonly discoveryKeys: Keyring;
  readonly policyKeys: Keyring;
}

function readDocument<T>(document: Document<T>, path: string, secret: boolean): T {
  const bytes = readTrustedFile(path, { secret });
  return within(path, () => document.read(bytes));
}

export function readDeployment(path: string): Deployment {
  const { databases, keys } = readDocument(DeploymentDocument, path, true);
  const beside = (file: string): string => resolve(dirname(path), file);
  const keyring = (entry: Static<typeof Keys>): Keyring =>
    new Keyring(
      entry.public.map((file) => within(file, () => readPublicKey(readTrustedFile(beside(file))))),
      entry.revoked,
    );
  return {
    databaseUrl: databases.discovery,
    discoveryKeyPath: keys.discovery.private && beside(keys.discovery.private),
    discoveryKeys: keyring(keys.discovery),
    policyKeys: keyring(keys.policy),
  };
}

export function readConfig(path: string): DiscoveryConfig {
  return readDocument(ConfigDocument, path, false);
}

export interface ConfiguredParts extends DiscoveryPolicies {
  readonly signer: Signer | undefined;
  readonly database: string | undefined;
}

/** The key file is not opened when the program brings its own signer. */
export async function openConfigFile(path: string, ownSigner: Signer | undefined): Promise<ConfiguredParts> {
  const config = readConfig(path);
  const beside = (file: string): string => resolve(dirname(path), file);
  const deployment = readDeployment(beside(config.deployment ?? DEPLOYMENT_FILE));
  const source = ({ path: file, bundle = `${file}.bundle`, sha256 }: Static<typeof Pin>): PolicySource => ({
    policy: readTrustedFile(beside(file)),
    bundle: readTrustedFile(beside(bundle)),
    publicKey: deployment.policyKeys,
    sha256,
  });
  const keyPath = deployment.discoveryKeyPath;
  const signer = ownSigner ?? (keyPath ? await openSigner(readTrustedFile(keyPath, { secret: true })) : undefined);
  // Otherwise the auditor, who has only the listed keys, could verify none of its decisions.
  if (signer !== undefined) await checkSigner(signer, deployment.discoveryKeys);
  return {
    profile: source(config.profile),
    cardPolicy: config.card_policy && source(config.card_policy),
    manifestPolicy: config.manifest_policy && source(config.manifest_policy),
    signer,
    database: deployment.databaseUrl,
  };
}
