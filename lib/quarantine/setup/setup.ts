import type { Classifier } from '../../boundary/classifier.js';
import type { Database, Role } from '../../database/database.js';
import type { Keyring, Signer } from '../../evidence/keys.js';
import type { Telemetry } from '../../evidence/telemetry.js';
import { AirlockError } from '../../json/error.js';
import type { PolicyName, SignedPolicies } from '../policies.js';

/** Each signs with a key of its own. */
export const STAGES = ['transport', 'quarantine', 'projection', 'validation', 'promotion'] as const;
export type Stage = (typeof STAGES)[number];

export const KEY_NAMES = ['policy', ...STAGES, 'discovery'] as const;
export type KeyName = (typeof KEY_NAMES)[number];

export interface Settings {
  /** False signs every receipt by itself. */
  readonly share_signatures: boolean;
  /** The deadline of each call. */
  readonly timeout_ms: number;
  readonly max_queued_bytes: number;
  /** For each role. */
  readonly max_connections: number;
}

export const DEFAULT_SETTINGS: Settings = {
  share_signatures: true,
  timeout_ms: 10_000,
  max_queued_bytes: 128 * 1024 * 1024,
  max_connections: 4,
};

/** What cannot be written in a file, and settings that override the file's. */
export interface AirlockOptions {
  /** Keys kept in a KMS, in place of key files. */
  readonly signers?: Partial<Record<Stage, Signer>>;
  /** For encrypted key files. Defaults to `COSIGN_PASSWORD`. */
  readonly password?: string;
  readonly classifier?: Classifier;
  /** The system prompt, so that a peer that quotes it is flagged `system_echo`. It is never stored. */
  readonly instructions?: string;
  readonly settings?: Partial<Settings>;
}

/** The public keys, private keys and policies that one configuration gives, opened and checked. */
export interface Trust {
  readonly keyrings: Partial<Record<KeyName, Keyring>>;
  readonly signers: Partial<Record<Stage, Signer>>;
  readonly policies: SignedPolicies;
  readonly pseudonymKey: Uint8Array | undefined;
}

/** All that the stages of one process are given. */
export interface Setup extends Trust {
  readonly databases: Partial<Record<Role, Database>>;
  readonly settings: Settings;
  readonly options: AirlockOptions;
  readonly telemetry: Telemetry;
}

/** `name` is where the value would stand in the configuration file. */
export function required<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw new AirlockError('not_configured', `The configuration has no ${name}`);
  return value;
}

export function databaseOf(setup: Pick<Setup, 'databases'>, role: Role): Database {
  return required(setup.databases[role], `databases.${role}`);
}

export function policyOf<Name extends PolicyName>(trust: Trust, name: Name): NonNullable<SignedPolicies[Name]> {
  return required(trust.policies[name], `policies.${name}`) as NonNullable<SignedPolicies[Name]>;
}
