// A body on its way in, and the receipts and the row that are made of it.
import { randomUUID } from 'node:crypto';
import type { Dialect, Direction, PeerBody } from '../../a2a/body.js';
import type { Identity } from '../arguments.js';
import { type MessageBindings, withMessage } from '../bindings.js';
import type { Examination } from '../content/examine.js';
import { asBuffer } from '../content/run.js';
import { CONTROL_ID, type QuarantineReceipt, type TransportReceipt, VERSIONS } from '../documents.js';
import type { Caller } from '../gate.js';
import { keyOf, recordId } from '../ids.js';
import { NO_TRANSPORT_POLICY } from '../policies.js';
import type { Issued, Receipted } from '../record.js';
import type { Holding } from '../store/hold.js';

export interface Arrival {
  readonly raw: Buffer;
  /** The bytes as read, if the caller has had to read them. */
  readonly body: PeerBody | undefined;
  readonly identity: Identity;
  readonly dialect: Dialect | undefined;
  readonly direction: Direction | undefined;
  readonly deliveryId: string | undefined;
  readonly transport: Issued<TransportReceipt> | undefined;
  /** An event of a stream, which is never deduplicated. */
  readonly streamed: boolean;
  /** The rejected record whose bytes these are. */
  readonly readmits: string | undefined;
  readonly caller: Caller;
}

export interface Entering {
  readonly arrival: Arrival;
  readonly examined: Examination;
  readonly message: MessageBindings;
  transport: Issued<TransportReceipt> | undefined;
}

export type Vouched = Entering & { readonly transport: Issued<TransportReceipt> };

export function selfIssued(message: MessageBindings, from: string, until: string): TransportReceipt {
  const fields = {
    schema_version: VERSIONS.transport,
    outcome: 'PASS',
    self_issued: true,
    message_sha256: message.raw_sha256,
    policy_sha256: NO_TRANSPORT_POLICY,
    issued_at: from,
    expires_at: until,
  } as const;
  return withMessage(fields, message);
}

/** What the receipts of one batch have in common. */
interface Shared {
  policySha256: string;
  needs: QuarantineReceipt['needs'];
  idPrefix: string;
  from: string;
  until: string;
}

export function quarantineReceipt(
  one: Vouched,
  { policySha256, needs, idPrefix, from, until }: Shared,
  place: number,
): QuarantineReceipt {
  const { arrival, message } = one;
  const { head } = one.examined;
  const fields = {
    schema_version: VERSIONS.quarantine,
    control_id: CONTROL_ID,
    outcome: 'QUARANTINED',
    quarantine_id: recordId(idPrefix, place),
    raw_sha256: message.raw_sha256,
    h004_receipt_sha256: one.transport.sha256,
    ingress_policy_sha256: policySha256,
    created_at: from,
    expires_at: until,
    nonce: randomUUID(),
    dialect: head.dialect,
    direction: head.direction,
    chunk: head.chunk && (arrival.streamed ? 'streamed' : 'alone'),
    readmits: arrival.readmits,
    needs,
  } as const;
  return withMessage(fields, message);
}

/** What makes a second delivery the same delivery. One outside transport receipt admits one record. */
function deliveryKey({ arrival, message }: Vouched): string | null {
  const { identity, deliveryId, transport, streamed } = arrival;
  if (streamed) return null;
  if (deliveryId !== undefined) return keyOf(identity.source, identity.target, 'delivery', deliveryId);
  if (message.message_id !== null) return keyOf(identity.source, identity.target, 'message', message.message_id);
  return transport === undefined ? null : keyOf('receipt', transport.sha256);
}

export function holdingOf(one: Vouched, receipts: Receipted[], place: number): Holding {
  const { source, target, workScope } = one.arrival.identity;
  const { head, chunkText, contentSha256 } = one.examined;
  const artifactId = head.chunk?.artifactId;
  return {
    receipt: receipts[place] as Receipted,
    transport: one.transport.signed,
    raw: one.arrival.raw,
    deliveryKey: deliveryKey(one),
    contentSha256: contentSha256 ?? null,
    artifactKey: artifactId === undefined ? null : keyOf(source, target, workScope, head.taskId ?? '', artifactId),
    artifactText: chunkText === undefined ? null : asBuffer(chunkText),
  };
}
