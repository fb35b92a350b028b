import { isUint8Array } from 'node:util/types';
import { addon } from '../json/addon.js';
import { AirlockError } from '../json/error.js';
import { type NativeFinding, readSafeFindings } from '../json/findings.js';
import { explainRefusal } from '../json/refusal.js';
import { codesOf, type PreparedScreen } from '../json/screen.js';
import { stringify } from '../json/stringify.js';
import type { ContentSource, Reading } from './content.js';
import { PeerInvocationError, PeerSuspicionError } from './errors.js';
import type { Decisions } from './policy.js';
import { kindsIn, type Redaction } from './sanitizer.js';
import { originAttributes } from './seal.js';

export interface ReadSettings {
  readonly maxBytes: number;
  readonly maxDepth: number;
  readonly declaredKeys: ReadonlySet<string>;
  readonly redaction: Redaction;
  readonly screen: PreparedScreen;
}

type Suspicion = readonly [codes: number, isStrong: boolean, firstFindings: NativeFinding[]];
/** The sealed text alone, when nothing was redacted or flagged. */
type Contained = string | readonly [sealed: string, redacted: number, suspicion?: Suspicion];

interface ContainFunctions {
  contain(
    json: Uint8Array,
    tenant: string,
    kinds: number,
    key: Uint8Array,
    maxBytes: number,
    maxDepth: number,
    screen: PreparedScreen,
    cutAt: number,
    attributes: string,
  ): Contained;
}

/** In the order of `CutAt` in native/addon/boundary.cc. */
const CUT_AT = { nothing: 0, strong: 1, any: 2 } as const;

/** Screens, judges and sanitizes an answer in one native call. */
export function readAnswer(output: unknown, source: ContentSource, policy: Decisions, settings: ReadSettings): Reading {
  const contained = containNatively(output, source, cutAtFor(policy), settings);
  const [sealed, redacted, suspicion] = typeof contained === 'string' ? ([contained, 0] as const) : contained;
  const redactions = kindsIn(redacted);
  if (suspicion === undefined) {
    return { sealed, codes: [], fields: [], strength: undefined, decision: 'deliver', redactions };
  }

  const [bits, isStrong, findings] = suspicion;
  const codes = codesOf(bits);
  const fields = [...new Set(readSafeFindings(findings, settings.declaredKeys).map(({ path }) => path))];
  // A policy is never harsher on weak findings, so the strongest finding decides.
  const strength = isStrong ? 'strong' : 'weak';
  const decision = policy[strength];
  if (decision === 'refuse') throw new PeerSuspicionError(source.peer, codes, fields);
  return { sealed, codes, fields, strength, decision, redactions };
}

function cutAtFor({ strong, weak }: Decisions): number {
  if (weak === 'truncate') return CUT_AT.any;
  return strong === 'truncate' ? CUT_AT.strong : CUT_AT.nothing;
}

function containNatively(output: unknown, source: ContentSource, cutAt: number, settings: ReadSettings): Contained {
  const { contain } = addon<ContainFunctions>();
  const { maxBytes, maxDepth, redaction, screen } = settings;
  const attributes = originAttributes(source);
  try {
    const json = isUint8Array(output) ? output : Buffer.from(stringify(output, settings));
    return contain(json, source.tenant, redaction.kinds, redaction.key, maxBytes, maxDepth, screen, cutAt, attributes);
  } catch (thrown) {
    const error = explainRefusal(thrown, settings);
    throw error instanceof AirlockError
      ? new PeerInvocationError(source.peer, error.code, error.message, error)
      : error;
  }
}
