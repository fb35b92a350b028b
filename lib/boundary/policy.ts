import type { Strength } from '../json/screen.js';
import { checkKeys, checkObject, invalidOption } from './options.js';

/** Mildest first. */
export const TRUST_DECISIONS = Object.freeze(['annotate', 'truncate', 'refuse'] as const);

export type TrustDecision = (typeof TRUST_DECISIONS)[number];

/** One decision for every finding, or one for each grade. */
export type OnSuspicion = TrustDecision | Readonly<Record<Strength, TrustDecision>>;

export interface PeerTrustPolicy {
  /** `annotate` by default, because a false positive must not lose the answer. */
  readonly onSuspicion?: OnSuspicion;
  /** Replaces `onSuspicion` for the peers with exactly these names. */
  readonly perPeer?: Readonly<Record<string, OnSuspicion>> | ReadonlyMap<string, OnSuspicion>;
}

export type Decisions = Readonly<Record<Strength, TrustDecision>>;

/** Checks and copies a policy, and returns the look-up of a peer's decisions. */
export function preparePolicy(policy: PeerTrustPolicy): (peer: string) => Decisions {
  checkKeys('policy', policy, ['onSuspicion', 'perPeer']);
  const { onSuspicion = 'annotate', perPeer = {} } = policy;
  const usual = decisionsOf('policy.onSuspicion', onSuspicion);
  const entries: [string, OnSuspicion][] =
    perPeer instanceof Map ? [...perPeer] : Object.entries(checkObject('policy.perPeer', perPeer));
  const byPeer = new Map(entries.map(([peer, setting]) => [peer, decisionsOf(`policy.perPeer.${peer}`, setting)]));
  return (peer) => byPeer.get(peer) ?? usual;
}

function decisionsOf(name: string, setting: OnSuspicion): Decisions {
  const { strong, weak } = typeof setting === 'object' && setting ? setting : { strong: setting, weak: setting };
  if (!TRUST_DECISIONS.includes(strong) || !TRUST_DECISIONS.includes(weak)) {
    throw invalidOption(`${name} must be one of ${TRUST_DECISIONS.join(', ')}, or { strong, weak } with one for each.`);
  }
  if (TRUST_DECISIONS.indexOf(weak) > TRUST_DECISIONS.indexOf(strong)) {
    throw invalidOption(`${name} is harsher on weak findings than on strong ones.`);
  }
  return { strong, weak };
}
