import type { ContentSource } from './content.js';
import { type Gate, PeerActionError } from './errors.js';
import { checkName, invalidOption } from './options.js';

/** Something that the caller is about to do after reading an answer. */
export interface ProposedAction {
  readonly tool: string;
  readonly approvalRequired?: boolean;
  readonly movesMoney?: boolean;
  readonly callsAPeer?: boolean;
}

/** The record of an action that may go ahead. */
export interface Permission {
  readonly tool: string;
  readonly peer: string;
  readonly gates: readonly Gate[];
  readonly decidedBy: string | undefined;
}

const GATES = [
  ['approvalRequired', 'approval'],
  ['movesMoney', 'money'],
  ['callsAPeer', 'delegation'],
] as const;

export function permit({ peer }: ContentSource, action: ProposedAction, decidedBy: string | undefined): Permission {
  const tool = checkName('action.tool', action.tool);
  refuseMisspelledGates(action);
  const gates = GATES.filter(([flag]) => action[flag]).map(([, gate]) => gate);
  const named = namesDecider(decidedBy, peer);
  if (gates.length > 0 && !named) throw new PeerActionError(peer, tool, gates);
  return { tool, peer, gates, decidedBy: named ? decidedBy : undefined };
}

/** `approval_required: 1` or `needsApproval: true` would otherwise leave the action ungated. */
function refuseMisspelledGates(action: ProposedAction): void {
  for (const [key, value] of Object.entries(action)) {
    if (key === 'tool' || GATES.some(([flag]) => flag === key)) continue;
    if (value === true || GATES.some(([flag]) => lettersOf(flag) === lettersOf(key))) {
      throw invalidOption(`An action's only flags are: ${GATES.map(([flag]) => flag).join(', ')}.`);
    }
  }
}

/** A name has something visible in it, and the peer cannot be its own decider. */
function namesDecider(decidedBy: string | undefined, peer: string): boolean {
  return typeof decidedBy === 'string' && !['', lettersOf(peer)].includes(lettersOf(decidedBy));
}

function lettersOf(name: string): string {
  return name.replace(/[^\p{L}\p{N}]|\p{Default_Ignorable_Code_Point}/gu, '').toLowerCase();
}
