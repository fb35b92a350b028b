// One record's digests and bindings, each checked as of the time its receipt was signed.
import { CLOCK_SKEW_MS, parseTime } from '../../evidence/time.js';
import { sha256 } from '../../json/index.js';
import { BINDING_FIELDS, checkTransport, checkValidation, compareFields, mismatch } from '../bindings.js';
import { buildFragment } from '../content/fragment.js';
import { readRaw } from '../content/source.js';
import {
  DOCUMENTS,
  type Projection,
  type PromotionReceipt,
  type QuarantineReceipt,
  type TransitionReceipt,
  type ValidationReceipt,
} from '../documents.js';
import type { Policies, PolicyName } from '../policies.js';
import { denialOf, deny, isDenial } from '../reasons.js';
import type { State } from '../record.js';
import { type ContentPart, type Dossier, PARTS, type Part } from './dossier.js';
import { type Fault, fault } from './reasons.js';

/** Gives the policy with that digest, if a trusted key signed it. */
export type PolicyLookup = <Name extends PolicyName>(name: Name, sha256: string) => Policies[Name] | Fault;

/** What a record's receipts say. A tombstone has none. */
export interface Replayed {
  readonly receipt?: QuarantineReceipt;
  readonly decision?: PromotionReceipt | TransitionReceipt;
  readonly revocation?: TransitionReceipt;
  readonly validation?: ValidationReceipt;
  readonly projection?: Projection;
}

const ROW_FIELDS = ['quarantine_id', 'source_agent_id', 'target_agent_id', 'work_scope_id'] as const;
const ID_FIELDS = ['message_id', 'task_id', 'context_id'] as const;
const EVIDENCE_DIGESTS = [
  ['validation_receipt', 'validation_receipt_sha256'],
  ['validation_bundle', 'validation_bundle_sha256'],
  ['projection', 'projection_sha256'],
  ['projection_bundle', 'projection_bundle_sha256'],
] as const;

function movesTo(state: State): State[] {
  if (state === 'QUARANTINED') return [];
  return state === 'REVOKED' ? ['PROMOTED', 'REVOKED'] : [state];
}

class Stopped extends Error {
  readonly fault: Fault;

  constructor(found: Fault) {
    super(found.reason);
    this.fault = found;
  }
}

function stopAt(found: Fault | undefined): void {
  if (found !== undefined) throw new Stopped(found);
}

function demand(holds: boolean, document: string, field: string): void {
  if (!holds) stopAt(mismatch(document, field));
}

class RecordReplay {
  readonly #tenant: string;
  readonly #dossier: Dossier;
  readonly #lookUp: PolicyLookup;

  constructor(tenant: string, dossier: Dossier, lookUp: PolicyLookup) {
    this.#tenant = tenant;
    this.#dossier = dossier;
    this.#lookUp = lookUp;
  }

  run(): Replayed {
    const { record } = this.#dossier;
    const moves = movesTo(record.state);
    demand(record.row_version === moves.length, 'record', 'row_version');
    if (record.loaded_at !== null) {
      demand(
        moves[0] === 'PROMOTED' && parseTime(record.loaded_at) <= parseTime(record.expires_at),
        'record',
        'loaded_at',
      );
    }
    if (record.erased_at !== null) return this.#tombstone(record.erased_at);

    const receipt = this.#arrival();
    const decided = moves[0] && this.#decision(receipt, moves[0]);
    const revocation = moves[1] && (this.#move(receipt, 'revocation_receipt', 'REVOKED', 1) as TransitionReceipt);
    demand(this.#dossier.moves === moves.map((state, at) => `${at + 1}:${state}`).join(), 'record', 'history');
    const last = revocation ?? decided?.decision;
    demand(record.reason === (last && 'reason' in last ? last.reason : null), 'record', 'reason');
    demand(record.codes === (last?.codes.join() ?? ''), 'record', 'codes');
    return { receipt, revocation, ...decided };
  }

  #tombstone(erasedAt: string): Replayed {
    const { record, parts, moves } = this.#dossier;
    demand(
      record.state !== 'QUARANTINED' && parseTime(erasedAt) >= parseTime(record.expires_at),
      'record',
      'erased_at',
    );
    if (moves !== '' || PARTS.some((name) => parts[name])) {
      stopAt(deny('evidence_mismatch', 'The record is marked erased, but its evidence is still there'));
    }
    return {};
  }

  #part(name: Part): Buffer {
    const bytes = this.#dossier.parts[name];
    if (!bytes) throw new Stopped(fault('evidence_missing', `The record has no ${name}`));
    return bytes;
  }

  #digest(name: Part): string {
    const isContent = (['raw_message', 'projection', 'fragment'] satisfies ContentPart[] as Part[]).includes(name);
    return isContent && !this.#dossier.hasContent ? this.#part(name).toString('hex') : sha256(this.#part(name));
  }

  #policy<Name extends PolicyName>(name: Name, digest: string): Policies[Name] {
    const policy = this.#lookUp(name, digest);
    if ('outcome' in policy) throw new Stopped(policy);
    return policy;
  }

  #arrival(): QuarantineReceipt {
    const { record, hasContent } = this.#dossier;
    const name = 'quarantine receipt';
    const receipt = DOCUMENTS.quarantine.read(this.#part('quarantine_receipt'));
    const [created, expires] = [parseTime(receipt.created_at), parseTime(receipt.expires_at)];
    demand(receipt.tenant_id === this.#tenant, name, 'tenant_id');
    stopAt(compareFields(name, ROW_FIELDS, receipt, record));
    demand(this.#digest('quarantine_receipt') === record.receipt_sha256, name, 'digest');
    demand(created === parseTime(record.created_at) && expires === parseTime(record.expires_at), name, 'lifetime');
    demand((receipt.chunk === 'streamed') === record.awaits_assembly, name, 'chunk');
    demand(receipt.raw_sha256 === this.#digest('raw_message'), name, 'raw_sha256');
    demand(receipt.h004_receipt_sha256 === this.#digest('transport_receipt'), name, 'h004_receipt_sha256');

    const policy = this.#policy('ingress', receipt.ingress_policy_sha256);
    const isRouted = policy.allowed_peer_pairs.some(
      (pair) => pair.source_agent_id === receipt.source_agent_id && pair.target_agent_id === receipt.target_agent_id,
    );
    if (!isRouted) stopAt(deny('route_not_allowed'));
    demand(expires - created === policy.quarantine_ttl_seconds * 1000, 'ingress policy', 'quarantine_ttl_seconds');
    stopAt(checkTransport(DOCUMENTS.transport.read(this.#part('transport_receipt')), receipt, policy, created));
    if (!hasContent) return receipt;

    const raw = this.#part('raw_message');
    if (raw.length > policy.maximum_message_bytes) stopAt(deny('too_large'));
    const { message, taskId, contextId } = readRaw(raw, { dialect: receipt.dialect, direction: receipt.direction });
    stopAt(
      compareFields('message', ID_FIELDS, { message_id: message?.id, task_id: taskId, context_id: contextId }, receipt),
    );
    return receipt;
  }

  #move(receipt: QuarantineReceipt, part: Part, state: State, from: number): PromotionReceipt | TransitionReceipt {
    const name = part.replace('_', ' ');
    const move = (state === 'PROMOTED' ? DOCUMENTS.promotion : DOCUMENTS.transition).read(this.#part(part));
    demand(move.outcome === (state === 'PROMOTED' ? 'PASS' : state), name, 'outcome');
    stopAt(compareFields(name, BINDING_FIELDS, move, receipt));
    demand(move.quarantine_receipt_sha256 === this.#dossier.record.receipt_sha256, name, 'quarantine_receipt_sha256');
    demand(move.previous_row_version === from, name, 'previous_row_version');
    this.#policy('promotion', move.promotion_policy_sha256);

    // The database's clock ruled on the expiry, and the promoter's dated the receipt.
    const lateness = parseTime(move.issued_at) - parseTime(receipt.expires_at);
    if ((state === 'PROMOTED' || state === 'MERGED') && lateness > CLOCK_SKEW_MS) {
      stopAt(deny('stale_evidence', `The ${name} was signed after the record had expired`));
    }
    if (state === 'EXPIRED' && lateness < -CLOCK_SKEW_MS) {
      stopAt(deny('stale_evidence', `The ${name} was signed before the record had expired`));
    }
    return move;
  }

  #decision(receipt: QuarantineReceipt, state: State): Replayed {
    const { parts, hasContent } = this.#dossier;
    const name = 'decision receipt';
    const decision = this.#move(receipt, 'decision_receipt', state, 0);
    for (const [part, field] of EVIDENCE_DIGESTS) {
      if (decision[field] !== undefined || parts[part]) demand(decision[field] === this.#digest(part), name, field);
    }
    if (decision.outcome !== 'PASS') demand(!parts.fragment, name, 'context_fragment_sha256');
    if (decision.projection_sha256 === undefined) return { decision };

    const policy = this.#policy('promotion', decision.promotion_policy_sha256);
    const validation = DOCUMENTS.validation.read(this.#part('validation_receipt'));
    stopAt(checkValidation(validation, receipt, decision.projection_sha256, policy, parseTime(decision.issued_at)));
    demand(decision.codes.join() === (validation.codes ?? []).join(), name, 'codes');
    // An outside validator keeps its policy to itself, so only one that is stored and not trusted is a fault.
    const rules = this.#lookUp('validation', validation.policy_sha256);
    if ('outcome' in rules && rules.reason !== 'evidence_missing') stopAt(rules);
    if (decision.outcome !== 'PASS') return { decision, validation };

    demand(validation.outcome === 'PASS', 'validation receipt', 'outcome');
    demand(parseTime(decision.expires_at) === parseTime(receipt.expires_at), name, 'expires_at');
    demand(decision.context_fragment_sha256 === this.#digest('fragment'), name, 'context_fragment_sha256');
    if (!hasContent) return { decision, validation };

    const payload = this.#part('projection');
    const projection = DOCUMENTS.projection.read(payload);
    const built = buildFragment({ record: receipt, payload, value: projection, policy });
    if (isDenial(built)) throw new Stopped(built);
    demand(built.sha256 === decision.context_fragment_sha256, 'fragment', 'content than its projection gives');
    return { decision, validation, projection };
  }
}

/** Checks all but the signatures, which are checked a page at a time. Gives the first fault. */
export function replayRecord(tenant: string, dossier: Dossier, lookUp: PolicyLookup): Replayed | Fault {
  try {
    return new RecordReplay(tenant, dossier, lookUp).run();
  } catch (error) {
    return error instanceof Stopped ? error.fault : denialOf(error);
  }
}
