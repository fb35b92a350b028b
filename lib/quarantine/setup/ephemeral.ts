import { randomBytes } from 'node:crypto';
import { signBlob } from '../../evidence/bundle.js';
import type { Document } from '../../evidence/document.js';
import { generateKeyPair, Keyring, openSigner, type Signer } from '../../evidence/keys.js';
import type { SignedPolicy } from '../../evidence/policy.js';
import { AirlockError } from '../../json/error.js';
import { sha256 } from '../../json/index.js';
import {
  checkPolicies,
  defaultIngressPolicy,
  defaultPromotionPolicy,
  defaultValidationPolicy,
  type Peer,
  POLICY_DOCUMENTS,
  type Policies,
  type PolicyName,
} from '../policies.js';
import { type AirlockOptions, KEY_NAMES, type KeyName, type Stage, type Trust } from './setup.js';

export interface EphemeralOptions extends Omit<AirlockOptions, 'password'> {
  readonly peers: readonly Peer[];
  /** Fields that replace those of the default policies. */
  readonly policies?: { readonly [Name in PolicyName]?: Partial<Policies[Name]> };
}

async function signPolicy<Value>(
  document: Document<Value>,
  value: Value,
  signer: Signer,
): Promise<SignedPolicy<Value>> {
  const payload = Buffer.from(JSON.stringify(value));
  return { value: document.read(payload), payload, sha256: sha256(payload), bundle: await signBlob(payload, signer) };
}

/** Throwaway keys, and the default policies signed by one of them. */
export async function createEphemeralTrust(options: EphemeralOptions): Promise<Trust> {
  if (!Array.isArray(options?.peers) || options.peers.length === 0) {
    throw new AirlockError('invalid_argument', 'peers must list at least one { source, target }');
  }
  if (Object.keys(options.policies ?? {}).some((name) => !Object.hasOwn(POLICY_DOCUMENTS, name))) {
    throw new AirlockError('invalid_argument', 'policies may have only ingress, validation and promotion');
  }
  const signers = {} as Record<KeyName, Signer>;
  const keyrings = {} as Record<KeyName, Keyring>;
  for (const name of KEY_NAMES) {
    signers[name] = options.signers?.[name as Stage] ?? (await openSigner(generateKeyPair().privatePem));
    keyrings[name] = new Keyring([signers[name].publicKey]);
  }
  const sign = <Name extends PolicyName>(name: Name, defaults: Policies[Name]): Promise<SignedPolicy<Policies[Name]>> =>
    signPolicy(POLICY_DOCUMENTS[name] as Document<never>, { ...defaults, ...options.policies?.[name] }, signers.policy);

  const ingress = await sign('ingress', defaultIngressPolicy(options.peers));
  const validation = await sign('validation', defaultValidationPolicy());
  const policies = {
    ingress,
    validation,
    promotion: await sign('promotion', defaultPromotionPolicy(validation.sha256)),
  };
  checkPolicies(policies, true);
  return { keyrings, signers, policies, pseudonymKey: randomBytes(32) };
}
