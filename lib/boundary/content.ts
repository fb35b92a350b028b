import type { Code, Strength } from '../json/screen.js';
import type { TrustDecision } from './policy.js';
import type { RedactionKind } from './sanitizer.js';
import { withFlags } from './seal.js';

/** Where content came from, for `Containment.hold`. */
export interface ContentSource {
  readonly trust: 'peer_untrusted';
  readonly peer: string;
  readonly skill: string | undefined;
  readonly tenant: string;
  readonly card: string | undefined;
}

export type ContentAttributes = Record<string, string | boolean | string[]>;

/** An answer that has been screened, judged and sanitized. */
export interface Reading {
  /** Its header names the peer, and as yet no flags. */
  readonly sealed: string;
  readonly codes: readonly Code[];
  readonly fields: readonly string[];
  readonly strength: Strength | undefined;
  readonly decision: Exclude<TrustDecision, 'refuse'> | 'deliver';
  readonly redactions: readonly RedactionKind[];
}

/** A peer's answer in the only form that a model should read. */
export class PeerContent {
  /** The sealed block. No other member holds peer text. */
  readonly text: string;
  readonly codes: readonly Code[];
  /** The flagged paths. A key that nobody declared shows as its position. */
  readonly fields: readonly string[];
  /** The grade of the strongest finding. */
  readonly strength: Strength | undefined;
  /** What the policy did, or `deliver` when nothing was flagged. */
  readonly decision: Reading['decision'];
  readonly truncated: boolean;
  readonly redactions: readonly RedactionKind[];
  readonly #source: ContentSource;

  constructor(source: ContentSource, { sealed, codes, fields, strength, decision, redactions }: Reading) {
    const truncated = decision === 'truncate';
    this.text = withFlags(sealed, { codes, fields, truncated });
    this.codes = codes;
    this.fields = fields;
    this.strength = strength;
    this.decision = decision;
    this.truncated = truncated;
    this.redactions = redactions;
    this.#source = source;
  }

  /** For a span or a log line. */
  attributes(): ContentAttributes {
    const { peer, skill, card } = this.#source;
    return {
      'airlock.peer': peer,
      ...(skill !== undefined && { 'airlock.skill': skill }),
      ...(card !== undefined && { 'airlock.card': card }),
      'airlock.decision': this.decision,
      ...(this.strength !== undefined && { 'airlock.strength': this.strength }),
      'airlock.codes': [...this.codes],
      'airlock.fields': [...this.fields],
      'airlock.truncated': this.truncated,
      'airlock.redactions': [...this.redactions],
    };
  }

  source(): ContentSource {
    return { ...this.#source };
  }
}
