import { AirlockError, type ErrorPlace } from '../json/error.js';
import type { Code } from '../json/screen.js';
import { quote } from './quote.js';

/** The answer cannot be read: it is too large or too deep, or it is not JSON. */
export class PeerInvocationError extends AirlockError {
  override readonly name: string = 'PeerInvocationError';
  readonly peer: string;

  constructor(peer: string, code: string, cause: string, place?: ErrorPlace) {
    super(code, `The answer of ${quote(peer)} cannot be read. ${cause}`, place);
    this.peer = peer;
  }
}

/** Screening recognised something, and this peer's policy is to refuse. */
export class PeerSuspicionError extends AirlockError<'suspicious'> {
  override readonly name: string = 'PeerSuspicionError';
  readonly peer: string;
  readonly codes: readonly Code[];
  readonly fields: readonly string[];

  constructor(peer: string, codes: readonly Code[], fields: readonly string[]) {
    super('suspicious', `The answer of ${quote(peer)} was refused, as it was flagged: ${codes.join(', ')}.`);
    this.peer = peer;
    this.codes = codes;
    this.fields = fields;
  }
}

export type Gate = 'approval' | 'money' | 'delegation';

/** A gated action has nothing behind it but a peer's answer. */
export class PeerActionError extends AirlockError<'decider_required'> {
  override readonly name: string = 'PeerActionError';
  readonly peer: string;
  readonly tool: string;
  readonly gates: readonly Gate[];

  constructor(peer: string, tool: string, gates: readonly Gate[]) {
    super(
      'decider_required',
      `${quote(tool)} needs a decision on ${gates.join(' and ')}, and an answer from ${quote(peer)} is not one. ` +
        'Name the policy, rule or person that decided in decidedBy.',
    );
    this.peer = peer;
    this.tool = tool;
    this.gates = gates;
  }
}

export type ContainmentField = 'tenant' | 'principal' | 'allowlist' | 'directives';

/** Untrusted content led to a proposal for more authority. The proposed values may be peer text, so none is shown. */
export class ContainmentError extends AirlockError<'containment_breached'> {
  override readonly name: string = 'ContainmentError';
  readonly peer: string;
  readonly fields: readonly ContainmentField[];

  constructor(peer: string, fields: readonly ContainmentField[]) {
    super('containment_breached', `An answer from ${quote(peer)} cannot widen or change: ${fields.join(', ')}.`);
    this.peer = peer;
    this.fields = fields;
  }
}
