import { LRUCache } from 'lru-cache';
import { verifyBlob } from '../../evidence/bundle.js';
import type { Keyring } from '../../evidence/keys.js';
import { headDigestOf, ReceiptVerifier, type Signed, type SignedHead } from '../../evidence/receipts.js';
import { sha256 } from '../../json/index.js';
import { POLICY_DOCUMENTS, type PolicyName } from '../policies.js';
import { attempt, deny } from '../reasons.js';
import { required, STAGES, type Stage, type Trust } from '../setup/setup.js';
import { type Dossier, type Page, type SharedBlob, SIGNED_PARTS, type SignedPart } from './dossier.js';
import { Links } from './links.js';
import { type Fault, fault } from './reasons.js';
import { type PolicyLookup, type Replayed, replayRecord } from './replay-record.js';

interface KeptPolicy {
  readonly payload: Buffer;
  readonly isTrusted: boolean;
  readonly readAs: Partial<Record<PolicyName, object>>;
}

const MAX_POLICY_BYTES = 256 * 1024 * 1024;
const POLICY_OVERHEAD_BYTES = 1024;

export function headsByDigest(heads: readonly SharedBlob[]): Map<string, SignedHead> {
  const signed = heads.map(({ payload, bundle }) => ({ sha256: sha256(payload), payload, bundle }));
  return new Map(signed.map((head) => [head.sha256, head]));
}

/** Undefined if the record has no such document, or only its digest. */
export function signedPart(
  { parts, hasContent }: Dossier,
  name: SignedPart,
  heads: ReadonlyMap<string, SignedHead>,
): Signed | Fault | undefined {
  const [, payloadName, bundleName] = SIGNED_PARTS[name];
  const [payload, bundle] = [parts[payloadName], parts[bundleName]];
  if (!payload) return undefined;
  if (!bundle) return fault('evidence_missing', `The record has no ${bundleName}`);
  const digest = headDigestOf(bundle);
  const head = digest === undefined ? undefined : heads.get(digest);
  if (digest !== head?.sha256) return fault('evidence_missing', `The head that covers the ${payloadName} is missing`);
  return name === 'projection' && !hasContent ? undefined : { payload, bundle, head };
}

/** Checks one tenant's evidence under the keys that it is given, without a database or a clock. */
export class Replay {
  readonly #tenant: string;
  readonly #policyKeys: Keyring;
  readonly #verifiers: Readonly<Record<Stage, ReceiptVerifier>>;
  readonly #links = new Links();
  readonly #policies = new LRUCache<string, KeptPolicy>({
    maxSize: MAX_POLICY_BYTES,
    sizeCalculation: ({ payload }) => payload.length + POLICY_OVERHEAD_BYTES,
  });

  constructor(tenant: string, keyrings: Trust['keyrings']) {
    const verifierOf = (stage: Stage): ReceiptVerifier =>
      new ReceiptVerifier(stage, required(keyrings[stage], `keys.${stage}`));
    this.#tenant = tenant;
    this.#policyKeys = required(keyrings.policy, 'keys.policy');
    this.#verifiers = Object.fromEntries(STAGES.map((stage) => [stage, verifierOf(stage)])) as Record<
      Stage,
      ReceiptVerifier
    >;
  }

  /** For each record, what its receipts say or its first fault. */
  check({ dossiers, heads, policies }: Page): (Replayed | Fault)[] {
    for (const policy of policies) this.#keep(policy);
    const faults = this.#checkSignatures(dossiers, headsByDigest(heads));
    return dossiers.map((dossier, place) => {
      const replayed = faults[place] ?? replayRecord(this.#tenant, dossier, this.#lookUp);
      const result = 'outcome' in replayed ? replayed : (this.#links.check(replayed) ?? replayed);
      return 'outcome' in result ? { ...result, id: dossier.record.quarantine_id } : result;
    });
  }

  /** A policy may be stored with several bundles, and one good one is enough. */
  #keep({ payload, bundle }: SharedBlob): void {
    const digest = sha256(payload);
    if (this.#policies.get(digest)?.isTrusted) return;
    const isTrusted = verifyBlob(payload, bundle, this.#policyKeys) !== undefined;
    this.#policies.set(digest, { payload, isTrusted, readAs: {} });
  }

  readonly #lookUp: PolicyLookup = (name, digest) => {
    const kept = this.#policies.get(digest);
    if (kept === undefined) return fault('evidence_missing', `The ${name} policy ${digest} is missing`);
    if (!kept.isTrusted) return deny('invalid_signature', `No trusted policy key signed the ${name} policy ${digest}`);
    kept.readAs[name] ??= attempt(() => POLICY_DOCUMENTS[name].read(kept.payload));
    return kept.readAs[name] as never;
  };

  /** One call for each kind of document, in which each head is verified once. */
  #checkSignatures(dossiers: readonly Dossier[], heads: ReadonlyMap<string, SignedHead>): (Fault | undefined)[] {
    const faults: (Fault | undefined)[] = dossiers.map(() => undefined);
    for (const name of Object.keys(SIGNED_PARTS) as SignedPart[]) {
      const [stage, payloadName] = SIGNED_PARTS[name];
      const signed: Signed[] = [];
      const places: number[] = [];
      dossiers.forEach((dossier, place) => {
        const part = signedPart(dossier, name, heads);
        if (part === undefined) return;
        if ('outcome' in part) faults[place] ??= part;
        else places[signed.push(part) - 1] = place;
      });
      const verified = this.#verifiers[stage].verify(signed);
      places.forEach((place, index) => {
        if (!verified[index])
          faults[place] ??= deny('invalid_signature', `No trusted ${stage} key signed the ${payloadName}`);
      });
    }
    return faults;
  }
}
