import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROLES, type Role } from '../../database/database.js';
import { createLogins } from '../../database/logins.js';
import { migrate } from '../../database/migrate.js';
import { signBlob } from '../../evidence/bundle.js';
import { generateKeyPair, openSigner } from '../../evidence/keys.js';
import { AirlockError } from '../../json/error.js';
import { sha256 } from '../../json/index.js';
import {
  defaultIngressPolicy,
  defaultPromotionPolicy,
  defaultValidationPolicy,
  type Peer,
  POLICY_DOCUMENTS,
  type PolicyName,
} from '../policies.js';
import { CONFIG_VERSION, type Config } from './config.js';
import { KEY_NAMES, type KeyName, STAGES } from './setup.js';

export interface InitOptions {
  /** A login that may create schemas and roles. It is not written to any file. */
  readonly adminUrl: string;
  readonly peers: readonly Peer[];
  /** Confines every login to these tenants. */
  readonly tenants?: readonly string[] | undefined;
}

interface Profile {
  readonly roles: readonly Role[];
  readonly signs: readonly KeyName[];
  readonly verifies: readonly KeyName[];
  readonly policies: readonly PolicyName[];
}

/** What each kind of process is given. The logins that can erase or read everything stay out of the gateway's file. */
const PROFILES: Readonly<Record<string, Profile>> = {
  'airlock.json': {
    roles: ROLES.filter((role) => role !== 'operator' && role !== 'auditor'),
    signs: [...STAGES, 'discovery'],
    verifies: ['policy'],
    policies: ['ingress', 'validation', 'promotion'],
  },
  'operator.json': { roles: ['operator', 'auditor'], signs: [], verifies: [], policies: [] },
  'ingress.json': {
    roles: ['ingress'],
    signs: ['transport', 'quarantine'],
    verifies: ['policy'],
    policies: ['ingress'],
  },
  'projector.json': {
    roles: ['projector'],
    signs: ['projection'],
    verifies: ['policy', 'quarantine'],
    policies: ['validation', 'promotion'],
  },
  'validator.json': {
    roles: ['validator'],
    signs: ['validation'],
    verifies: ['policy', 'quarantine', 'projection'],
    policies: ['validation'],
  },
  'promoter.json': {
    roles: ['promoter'],
    signs: ['promotion'],
    verifies: ['policy', 'quarantine', 'projection', 'validation'],
    policies: ['promotion'],
  },
  'assembler.json': { roles: ['assembler'], signs: [], verifies: ['promotion'], policies: [] },
};

export const CONFIG_FILES: readonly string[] = Object.keys(PROFILES);

const PSEUDONYM_KEY = 'keys/pseudonym.key';

type Pins = Record<PolicyName, { path: string; bundle: string; sha256: string }>;

export const indentedJson = (value: unknown): Buffer => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);

function configFor({ roles, signs, verifies, policies }: Profile, urls: Record<Role, string>, pins: Pins): Config {
  const config: Config = {
    schema_version: CONFIG_VERSION,
    databases: Object.fromEntries(roles.map((role) => [role, urls[role]])),
  };
  const keys = [
    ...verifies.map((name) => [name, { public: [`keys/${name}.pub`] }]),
    ...signs.map((name) => [name, { private: `keys/${name}.key`, public: [`keys/${name}.pub`] }]),
  ];
  if (keys.length > 0) config.keys = Object.fromEntries(keys);
  if (signs.includes('projection')) config.pseudonym_key = PSEUDONYM_KEY;
  if (policies.length > 0) config.policies = Object.fromEntries(policies.map((name) => [name, pins[name]]));
  return config;
}

async function createKeysAndPolicies(peers: readonly Peer[], files: Map<string, string | Buffer>): Promise<Pins> {
  for (const name of KEY_NAMES) {
    const { privatePem, publicPem } = generateKeyPair();
    files.set(`keys/${name}.key`, privatePem).set(`keys/${name}.pub`, publicPem);
  }
  files.set(PSEUDONYM_KEY, `${randomBytes(32).toString('hex')}\n`);

  const signer = await openSigner(files.get('keys/policy.key') as string);
  const add = async (name: PolicyName, policy: unknown): Promise<Pins[PolicyName]> => {
    const payload = indentedJson(POLICY_DOCUMENTS[name].check(policy));
    const pin = { path: `policies/${name}.json`, bundle: `policies/${name}.bundle`, sha256: sha256(payload) };
    files.set(pin.path, payload).set(pin.bundle, await signBlob(payload, signer));
    return pin;
  };
  const ingress = await add('ingress', defaultIngressPolicy(peers));
  const validation = await add('validation', defaultValidationPolicy());
  return { ingress, validation, promotion: await add('promotion', defaultPromotionPolicy(validation.sha256)) };
}

/** Makes a deployment: the schema, a login for each role, keys, signed policies and configuration files. */
export async function initialize(folder: string, { adminUrl, peers, tenants }: InitOptions): Promise<string> {
  const files = new Map<string, string | Buffer>();
  const pins = await createKeysAndPolicies(peers, files);
  const taken = [...CONFIG_FILES, ...files.keys()].find((name) => existsSync(join(folder, name)));
  if (taken !== undefined) {
    throw new AirlockError('already_exists', `${join(folder, taken)} exists, and init never replaces a file`);
  }

  await migrate(adminUrl);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const urls = await createLogins(adminUrl, tenants);
  for (const [name, profile] of Object.entries(PROFILES)) files.set(name, indentedJson(configFor(profile, urls, pins)));

  for (const [name, content] of files) {
    const isPublic = name.endsWith('.pub') || name.startsWith('policies/');
    mkdirSync(dirname(join(folder, name)), { recursive: true, mode: 0o755 });
    writeFileSync(join(folder, name), content, { mode: isPublic ? 0o644 : 0o600, flag: 'wx', flush: true });
  }
  return join(folder, 'airlock.json');
}
