import { dirname, resolve } from 'node:path';
import { type Static, type TObject, type TOptional, type TSchema, Type } from '@sinclair/typebox';
import { ROLES } from '../../database/database.js';
import { defineDocument } from '../../evidence/document.js';
import { readTrustedFile } from '../../evidence/files.js';
import { checkSigner, Keyring, openSigner, readPublicKey, type Signer } from '../../evidence/keys.js';
import { openSignedPolicy } from '../../evidence/policy.js';
import { AirlockError } from '../../json/error.js';
import { checkPolicies, POLICY_DOCUMENTS, POLICY_NAMES, type SignedPolicies } from '../policies.js';
import {
  type AirlockOptions,
  DEFAULT_SETTINGS,
  KEY_NAMES,
  type KeyName,
  required,
  type Settings,
  STAGES,
  type Stage,
  type Trust,
} from './setup.js';

export const CONFIG_VERSION = 'a2a-airlock.config.v1';

const CLOSED = { additionalProperties: false };
const Text = Type.String({ minLength: 1 });
const Positive = Type.Integer({ minimum: 1, maximum: 2 ** 31 - 1 });

function someOf<Name extends string, Schema extends TSchema>(
  names: readonly Name[],
  schema: Schema,
): TObject<Record<Name, TOptional<Schema>>> {
  return Type.Object(Object.fromEntries(names.map((name) => [name, Type.Optional(schema)])), CLOSED) as never;
}

const Keys = Type.Object(
  { private: Type.Optional(Text), public: Type.Array(Text, { minItems: 1 }), revoked: Type.Optional(Type.Array(Text)) },
  CLOSED,
);
const SettingsSchema = Type.Partial(
  Type.Object(
    { share_signatures: Type.Boolean(), timeout_ms: Positive, max_queued_bytes: Positive, max_connections: Positive },
    CLOSED,
  ),
);

/** Paths are relative to the file. A process is given only what its stages need. */
const ConfigSchema = Type.Object(
  {
    schema_version: Type.Literal(CONFIG_VERSION),
    databases: someOf(ROLES, Text),
    keys: Type.Optional(someOf(KEY_NAMES, Keys)),
    pseudonym_key: Type.Optional(Text),
    policies: Type.Optional(someOf(POLICY_NAMES, Type.Object({ path: Text, bundle: Text, sha256: Text }, CLOSED))),
    settings: Type.Optional(SettingsSchema),
  },
  CLOSED,
);

export type Config = Static<typeof ConfigSchema>;
export const CONFIG_DOCUMENT = defineDocument(ConfigSchema);
const SETTINGS_DOCUMENT = defineDocument(SettingsSchema);

/** Says which file an error is about. */
export async function inFile<Value>(path: string, read: () => Value | Promise<Value>): Promise<Value> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof AirlockError) || error.message.includes(path)) throw error;
    throw new AirlockError(error.code, `${path}: ${error.message}`, error);
  }
}

/** The file holds database passwords, so it is a secret. */
export function readConfig(path: string): Promise<Config> {
  return inFile(path, () => CONFIG_DOCUMENT.read(readTrustedFile(path, { secret: true })));
}

export function settingsOf(config: Pick<Config, 'settings'>, options: AirlockOptions): Settings {
  return { ...DEFAULT_SETTINGS, ...config.settings, ...SETTINGS_DOCUMENT.check(options.settings ?? {}) };
}

export async function openKeyrings(config: Config, configPath: string): Promise<Trust['keyrings']> {
  const keyrings: Partial<Record<KeyName, Keyring>> = {};
  for (const name of KEY_NAMES) {
    const entry = config.keys?.[name];
    if (entry === undefined) continue;
    const paths = entry.public.map((path) => resolve(dirname(configPath), path));
    const keys = await Promise.all(paths.map((path) => inFile(path, () => readPublicKey(readTrustedFile(path)))));
    keyrings[name] = new Keyring(keys, entry.revoked);
  }
  return keyrings;
}

export function openKeyFile(path: string, password: string | undefined): Promise<Signer> {
  return inFile(path, () => openSigner(readTrustedFile(path, { secret: true }), { password }));
}

/** Opens every key and policy that the configuration names, and checks that they fit together. */
export async function openTrust(config: Config, configPath: string, options: AirlockOptions): Promise<Trust> {
  const at = (path: string): string => resolve(dirname(configPath), path);
  const keyrings = await openKeyrings(config, configPath);

  const signers: Partial<Record<Stage, Signer>> = {};
  for (const stage of STAGES) {
    const path = config.keys?.[stage]?.private;
    const signer = options.signers?.[stage] ?? (path && (await openKeyFile(at(path), options.password)));
    if (!signer) continue;
    await inFile(`keys.${stage}`, () => checkSigner(signer, required(keyrings[stage], `keys.${stage}.public`)));
    signers[stage] = signer;
  }

  const policies: Record<string, unknown> = {};
  for (const name of POLICY_NAMES) {
    const entry = config.policies?.[name];
    if (entry === undefined) continue;
    const publicKey = required(keyrings.policy, 'keys.policy');
    const source = { policy: readTrustedFile(at(entry.path)), bundle: readTrustedFile(at(entry.bundle)), publicKey };
    policies[name] = await inFile(at(entry.path), () =>
      openSignedPolicy<unknown>(POLICY_DOCUMENTS[name], { ...source, sha256: entry.sha256 }),
    );
  }
  checkPolicies(policies as SignedPolicies, signers.projection !== undefined);

  const keyPath = config.pseudonym_key;
  const pseudonymKey =
    keyPath === undefined ? undefined : await inFile(at(keyPath), () => readPseudonymKey(at(keyPath)));
  return { keyrings, signers, policies, pseudonymKey };
}

function readPseudonymKey(path: string): Buffer {
  const hex = readTrustedFile(path, { secret: true }).toString().trim();
  if (!/^[0-9a-f]{64}$/i.test(hex)) throw new AirlockError('invalid_key', 'A pseudonym key is 64 hexadecimal digits');
  return Buffer.from(hex, 'hex');
}
