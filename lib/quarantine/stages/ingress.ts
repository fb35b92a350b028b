import type { Database } from '../../database/database.js';
import type { SignedPolicy } from '../../evidence/policy.js';
import type { ReceiptSigner, Signed } from '../../evidence/receipts.js';
import type { Identity } from '../arguments.js';
import { checkTransport } from '../bindings.js';
import type { BodyHead, Examination } from '../content/examine.js';
import { allOf, runContent } from '../content/run.js';
import { DOCUMENTS, EXTRA_CHECKS, type QuarantineReceipt, type TransportReceipt } from '../documents.js';
import { recordIdPrefix } from '../ids.js';
import type { IngressPolicy } from '../policies.js';
import { type Denial, deny, isDenial, type Result } from '../reasons.js';
import type { Held, Receipted } from '../record.js';
import { databaseOf, policyOf, required, type Setup } from '../setup/setup.js';
import { hold, type Taken } from '../store/hold.js';
import { policyKeeper } from '../store/policies.js';
import { type Arrival, type Entering, holdingOf, quarantineReceipt, selfIssued, type Vouched } from './arrival.js';
import { advance, each, eachLive } from './batch.js';
import {
  issue,
  lifetime,
  type SignatureCheck,
  type StageQueue,
  signatureCheck,
  signerOf,
  stageBatcher,
} from './stage.js';

/** `held` is missing for a duplicate, whose `id` is that of the first record. */
export interface Quarantined {
  readonly id: string;
  readonly head: BodyHead;
  readonly held: Held | undefined;
}

/** Checks a body against the ingress policy and its transport receipt, and stores its exact bytes. */
export class Ingress {
  readonly #policy: SignedPolicy<IngressPolicy>;
  readonly #routes: ReadonlySet<string>;
  readonly #mediaTypes: ReadonlySet<string>;
  readonly #needs: QuarantineReceipt['needs'];
  readonly #database: Database;
  readonly #keepPolicy: () => Promise<unknown>;
  readonly #transportSigner: ReceiptSigner | undefined;
  readonly #checkTransportSignature: SignatureCheck;
  readonly #signer: ReceiptSigner;
  readonly #batcher: StageQueue<Arrival, Result<Quarantined>>;

  constructor(setup: Setup) {
    this.#database = databaseOf(setup, 'ingress');
    this.#policy = policyOf(setup, 'ingress');
    const { allowed_peer_pairs: pairs, allowed_part_media_types: mediaTypes } = this.#policy.value;
    this.#routes = new Set(pairs.map((pair) => `${pair.source_agent_id}\n${pair.target_agent_id}`));
    this.#mediaTypes = new Set(mediaTypes.map((type) => type.replace(/;.*/s, '').trim().toLowerCase()));
    const needs = EXTRA_CHECKS.filter((name) => setup.options[name]);
    this.#needs = needs.length > 0 ? needs : undefined;
    this.#keepPolicy = policyKeeper(this.#database, this.#policy);
    this.#transportSigner = setup.signers.transport && signerOf(setup, 'transport');
    this.#checkTransportSignature = signatureCheck(setup, 'transport');
    this.#signer = signerOf(setup, 'quarantine');
    this.#batcher = stageBatcher(setup, 'quarantine', (arrivals) => this.#run(arrivals));
  }

  /** The checks that need no look at the bytes, and so come before they are copied or queued. */
  refuseAtOnce({ source, target }: Identity, size: number): Denial | undefined {
    if (!this.#routes.has(`${source}\n${target}`)) return deny('route_not_allowed');
    const maxBytes = this.#policy.value.maximum_message_bytes;
    return size > maxBytes ? deny('too_large', `The body is over ${maxBytes} bytes`) : undefined;
  }

  quarantine(arrival: Arrival): Promise<Result<Quarantined>> {
    return this.#batcher.add(arrival, arrival.raw.length);
  }

  async #run(arrivals: Arrival[]): Promise<Result<Quarantined>[]> {
    const policy = this.#policy.value;
    const examined = await allOf(eachLive(arrivals, examineArrival, this.#mediaTypes));
    const vouched = await advance(eachLive(examined, enter, { arrivals, policy }), (live) => this.#vouch(live));
    const now = Date.now();
    return advance(eachLive(vouched, checkVouched, { policy, now }), (live) => this.#store(live, now));
  }

  /** Issues a transport receipt for each body that came without one, and verifies them all. */
  async #vouch(entering: Entering[]): Promise<Result<Vouched>[]> {
    const { from, until } = lifetime(Date.now(), this.#policy.value.maximum_h004_receipt_lifetime_seconds);
    const receipts: TransportReceipt[] = [];
    for (const { transport, message } of entering)
      if (transport === undefined) receipts.push(selfIssued(message, from, until));
    if (receipts.length > 0) {
      const issued = await issue(
        required(this.#transportSigner, 'keys.transport.private'),
        DOCUMENTS.transport,
        receipts,
      );
      let next = 0;
      for (const one of entering) one.transport ??= issued[next++];
    }
    return this.#checkTransportSignature(entering as Vouched[], transportOf);
  }

  async #store(vouched: Vouched[], now: number): Promise<Result<Quarantined>[]> {
    const { from, until } = lifetime(now, this.#policy.value.quarantine_ttl_seconds);
    const shared = {
      policySha256: this.#policy.sha256,
      needs: this.#needs,
      idPrefix: recordIdPrefix(now),
      from,
      until,
    };
    const receipts = await issue(this.#signer, DOCUMENTS.quarantine, each(vouched, quarantineReceipt, shared));
    await this.#keepPolicy();
    const stored = await hold(this.#database, each(vouched, holdingOf, receipts));
    return each(vouched, outcomeOf, { receipts, stored });
  }
}

function examineArrival(
  arrival: Arrival,
  mediaTypes: ReadonlySet<string>,
): Result<Examination> | Promise<Result<Examination>> {
  const { raw, body, dialect, direction, deliveryId, transport, caller } = arrival;
  const hasDeliveryId = deliveryId !== undefined || transport !== undefined;
  return (
    caller.gaveUp ?? runContent('examine', { raw, body, dialect, direction, hasDeliveryId, mediaTypes }, raw.length)
  );
}

function enter(
  examined: Examination,
  { arrivals, policy }: { arrivals: Arrival[]; policy: IngressPolicy },
  place: number,
): Result<Entering> {
  const arrival = arrivals[place] as Arrival;
  const { identity, transport, streamed } = arrival;
  const { head } = examined;
  // An empty chunk may close a streamed artifact.
  if (!head.hasContent && !(streamed && head.chunk)) return deny('no_content');
  if (transport === undefined && !policy.allow_self_issued_transport_receipts) return deny('transport_receipt_missing');
  const message = {
    tenant_id: identity.tenant,
    source_agent_id: identity.source,
    target_agent_id: identity.target,
    work_scope_id: identity.workScope,
    message_id: head.message?.id ?? null,
    task_id: head.taskId,
    context_id: head.contextId,
    raw_sha256: examined.rawSha256,
  };
  return { arrival, examined, message, transport };
}

const transportOf = (one: Vouched): Signed => one.transport.signed;

function checkVouched(one: Vouched, { policy, now }: { policy: IngressPolicy; now: number }): Result<Vouched> {
  return checkTransport(one.transport.value, one.message, policy, now) ?? one;
}

function outcomeOf(
  one: Vouched,
  batch: { receipts: Receipted[]; stored: Result<Taken | undefined>[] },
  place: number,
): Result<Quarantined> {
  const receipt = batch.receipts[place] as Receipted;
  const stored = batch.stored[place];
  if (isDenial(stored)) return stored;
  const { head, items } = one.examined;
  if (stored !== undefined) {
    return stored.same
      ? { id: stored.first_id, head, held: undefined }
      : deny('message_conflict', undefined, stored.first_id);
  }
  const source = { raw: one.arrival.raw, dialect: head.dialect, direction: head.direction, items };
  return { id: receipt.value.quarantine_id, head, held: { receipt, source } };
}
