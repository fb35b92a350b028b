// Replays an exported decision, without a network or a database.
import { verifyBlob } from '../evidence/bundle.js';
import type { Keyring } from '../evidence/keys.js';
import type { PolicySource } from '../evidence/policy.js';
import { parseTime } from '../evidence/time.js';
import { AirlockError } from '../json/error.js';
import { buildDigest } from './build-digest.js';
import { decide, type Question } from './decide/decide.js';
import { Inquiry, type Sources } from './decide/inquiry.js';
import { type Decision, DecisionDocument, describeDecision } from './decision.js';
import { ExportDocument, type ExportedDecision } from './export.js';
import { type Blob, blobOf } from './fetch/fetcher.js';
import { type CheckDenial, type DiscoveryReason, deny } from './reasons.js';
import { unreadable } from './schema.js';
import { loadTrust, type PolicyName, type Trust } from './trust.js';

/** The auditor's own copies of the public keys. An export holds none. */
export interface ReplayKeys {
  readonly discovery: Keyring;
  readonly policy: Keyring;
}

export interface ReplayedDecision {
  /** The replay agrees with the decision. The decision itself may be a denial. */
  readonly outcome: 'PASS';
  readonly decision: Decision;
  /** Whether this build is the one that decided. */
  readonly sameBuild: boolean;
}

type Inputs = (sha256: string) => Blob;

function stop(reason: DiscoveryReason): never {
  throw new AirlockError(reason, deny(reason).detail);
}

function inputsIn(exported: ExportedDecision): Inputs {
  const blobs = exported.inputs.map((text) => blobOf(Buffer.from(text, 'base64')));
  const byDigest = new Map(blobs.map((blob) => [blob.sha256, blob]));
  return (sha256) => byDigest.get(sha256) ?? stop('replay_input_missing');
}

function storedTrust({ policies }: Decision, input: Inputs, publicKey: Keyring): Trust {
  const sources: Partial<Record<PolicyName, PolicySource>> = {};
  for (const { name, sha256, bundle_sha256 } of policies) {
    sources[name] = { policy: input(sha256).bytes, bundle: input(bundle_sha256).bytes, publicKey, sha256 };
  }
  try {
    return loadTrust({ ...sources, profile: sources.profile as PolicySource });
  } catch {
    return stop('replay_policy_untrusted');
  }
}

/** Hands back what was fetched and stored, in order. The decision that results shows whether it was what was asked for. */
function storedSources(decision: Decision, input: Inputs, { fetch }: Trust): Sources {
  const fetches = decision.fetches.values();
  const marks = decision.marks.values();
  return {
    advance: async () => (marks.next().value ?? stop('replay_differs')).previous ?? undefined,
    fetch: async () => {
      const { fetched_at, address, certificates, sha256, failure } = fetches.next().value ?? stop('replay_differs');
      if (address !== null && !fetch.isAllowed(address)) stop('replay_differs');
      return {
        fetchedAt: parseTime(fetched_at),
        address,
        certificates: certificates.map(input),
        body: sha256 === null ? null : input(sha256),
        denial: failure === null ? null : deny(failure as DiscoveryReason),
      };
    },
  };
}

async function replay(record: unknown, keys: ReplayKeys): Promise<ReplayedDecision> {
  const exported = ExportDocument.check(record);
  const payload = Buffer.from(exported.payload, 'base64');
  const signedBy = verifyBlob(payload, Buffer.from(exported.bundle, 'base64'), keys.discovery);
  if (signedBy === undefined) stop('replay_signature_invalid');
  const decision = DecisionDocument.read(payload);
  if (decision.tenant_id !== exported.tenant || decision.decision_id !== exported.id) stop('replay_misfiled');

  const input = inputsIn(exported);
  const trust = storedTrust(decision, input, keys.policy);
  const asked = decision.question;
  const question: Question = asked.kind === 'client_certificate' ? { ...asked, chain: asked.chain.map(input) } : asked;
  const inquiry = new Inquiry(trust, storedSources(decision, input, trust), parseTime(decision.decided_at));
  const again = describeDecision(decision, question, inquiry, await decide(inquiry, question));
  if (!DecisionDocument.write(again).equals(payload)) stop('replay_differs');
  return { outcome: 'PASS', decision, sameBuild: decision.verifier_sha256 === buildDigest() };
}

/** Runs every check again on the stored inputs, at the stored time, and requires the same decision byte for byte. */
export async function replayDecision(record: unknown, keys: ReplayKeys): Promise<ReplayedDecision | CheckDenial> {
  try {
    return await replay(record, keys);
  } catch (error) {
    const isNamed = error instanceof AirlockError && error.code.startsWith('replay_');
    return isNamed ? deny(error.code as DiscoveryReason) : unreadable('replay_record_invalid', error);
  }
}
