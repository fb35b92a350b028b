import { type Static, type TObject, type TOptional, type TSchema, Type } from '@sinclair/typebox';
import { ROLES } from '../../database/database.js';
import {
  beside,
  KeyFiles,
  openKeyFile,
  readDocumentFile,
  readKeyring,
  readPolicyFiles,
} from '../../evidence/config-files.js';
import { defineDocument } from '../../evidence/document.js';
import { readTrustedFile } from '../../evidence/files.js';
import { checkSigner, type Keyring, type Signer } from '../../evidence/keys.js';
import { openSignedPolicy } from '../../evidence/policy.js';
import { within } from '../../evidence/within.js';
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
    keys: Type.Optional(someOf(KEY_NAMES, KeyFiles)),
    pseudonym_key: Type.Optional(Text),
    policies: Type.Optional(someOf(POLICY_NAMES, Type.Object({ path: Text, bundle: Text, sha256: Text }, CLOSED))),
    settings: Type.Optional(SettingsSchema),
  },
  CLOSED,
);

export type Config = Static<typeof ConfigSchema>;
export const CONFIG_DOCUMENT = defineDocument(ConfigSchema, 'operator');
const SETTINGS_DOCUMENT = defineDocument(SettingsSchema, 'operator');

/** The file holds database passwords, so it is a secret. */
export async function readConfig(path: string): Promise<Config> {
  return readDocumentFile(CONFIG_DOCUMENT, path, { secret: true });
}

export function settingsOf(config: Pick<Config, 'settings'>, options: AirlockOptions): Settings {
  const given = Object.entries(SETTINGS_DOCUMENT.check(options.settings ?? {})).filter(
    ([, value]) => value !== undefined,
  );
  return { ...DEFAULT_SETTINGS, ...config.settings, ...Object.fromEntries(given) };
}

export async function openKeyrings(config: Config, configPath: string): Promise<Trust['keyrings']> {
  const keyrings: Partial<Record<KeyName, Keyring>> = {};
  for (const name of KEY_NAMES) {
    const entry = config.keys?.[name];
    if (entry !== undefined) keyrings[name] = readKeyring(entry, configPath);
  }
  return keyrings;
}

/** Opens every key and policy that the configuration names, and checks that they fit together. */
export async function openTrust(config: Config, configPath: string, options: AirlockOptions): Promise<Trust> {
  const at = (path: string): string => beside(configPath, path);
  const keyrings = await openKeyrings(config, configPath);

  const signers: Partial<Record<Stage, Signer>> = {};
  for (const stage of STAGES) {
    const path = config.keys?.[stage]?.private;
    const signer = options.signers?.[stage] ?? (path && (await openKeyFile(at(path), options.password)));
    if (!signer) continue;
    await within(`keys.${stage}`, () => checkSigner(signer, required(keyrings[stage], `keys.${stage}.public`)));
    signers[stage] = signer;
  }

  const policies: Record<string, unknown> = {};
  for (const name of POLICY_NAMES) {
    const entry = config.policies?.[name];
    if (entry === undefined) continue;
    const source = readPolicyFiles(entry, configPath, required(keyrings.policy, 'keys.policy'));
    policies[name] = within(at(entry.path), () => openSignedPolicy<unknown>(POLICY_DOCUMENTS[name], source));
  }
  checkPolicies(policies as SignedPolicies, signers.projection !== undefined);

  const keyPath = config.pseudonym_key;
  const pseudonymKey = keyPath === undefined ? undefined : within(at(keyPath), () => readPseudonymKey(at(keyPath)));
  return { keyrings, signers, policies, pseudonymKey };
}

function readPseudonymKey(path: string): Buffer {
  const hex = readTrustedFile(path, { secret: true }).toString().trim();
  if (!/^[0-9a-f]{64}$/i.test(hex)) throw new AirlockError('invalid_key', 'A pseudonym key is 64 hexadecimal digits');
  return Buffer.from(hex, 'hex');
}
