import {
  type AdmitOptions,
  type CallOptions,
  checkRef,
  type Identity,
  type SignedDocument,
  takeDocument,
  takeSigned,
} from './arguments.js';
import { DOCUMENTS, MAX_PROJECTION_BYTES } from './documents.js';
import type { Door } from './door.js';
import type { Pipeline } from './pipeline.js';
import { type Denial, deny, isDenial, type Result } from './reasons.js';
import type { Promoted, RecordRef } from './record.js';

interface Owner {
  readonly tenant: string;
}

interface Passed {
  readonly outcome: 'PASS';
  readonly id: string;
}

/** The queue counts a projection by its size. One that is not bytes is refused by `takeSigned`. */
function bytesOf(evidence: { readonly projection: SignedDocument } | undefined): number {
  const payload = evidence?.projection?.payload;
  return payload instanceof Uint8Array ? payload.length : 0;
}

/** A record that no longer waits is no business of any stage. */
function tooLate(result: Result<Promoted>): Denial {
  return isDenial(result) ? result : deny('already_promoted', undefined, result.id);
}

/** Each stage by itself. It needs only its own key and login, so the stages can run in separate processes. */
export class SingleStages {
  readonly #door: Door;

  protected constructor(door: Door) {
    this.#door = door;
  }

  /** Stores the exact bytes under a signed receipt, and goes no further. */
  quarantine(
    bytes: Uint8Array,
    identity: Identity,
    options: AdmitOptions = {},
  ): Promise<Result<Passed & { readonly duplicate: boolean }>> {
    return this.#door.call('quarantine', (pipeline) =>
      this.#door.enter(pipeline, bytes, identity, options, {}, async (arrival) => {
        const stored = await pipeline.ingress().quarantine(arrival);
        return isDenial(stored) ? stored : ({ outcome: 'PASS', id: stored.id, duplicate: !stored.held } as const);
      }),
    );
  }

  /** Signs the projection of a record in quarantine. */
  project(
    id: string,
    owner: Owner,
    options?: CallOptions,
  ): Promise<Result<Passed & { readonly projection: SignedDocument }>> {
    return onRecord(this.#door, 'project', id, owner, 0, options, async (pipeline, ref) => {
      const projector = pipeline.projector();
      const held = await pipeline.records().openWaiting(ref);
      if ('outcome' in held) return tooLate(held);
      const projection = await projector.project(held);
      return isDenial(projection) ? projection : { outcome: 'PASS', id: ref.id, projection: projection.signed };
    });
  }

  /** Signs a verdict on a record and its projection. PASS means that there is a verdict: `promote` acts on either. */
  validate(
    id: string,
    owner: Owner,
    evidence: { readonly projection: SignedDocument },
    options?: CallOptions,
  ): Promise<
    Result<
      Passed & { readonly verdict: string; readonly codes: readonly string[]; readonly validation: SignedDocument }
    >
  > {
    return onRecord(this.#door, 'validate', id, owner, bytesOf(evidence), options, async (pipeline, ref) => {
      const validator = pipeline.validator();
      const projection = takeSigned('projection', evidence?.projection, MAX_PROJECTION_BYTES);
      const [verified] = pipeline.projectionCheck()([projection], ({ signed }) => signed);
      if (isDenial(verified)) return verified;
      const held = await pipeline.records().openWaiting(ref);
      if ('outcome' in held) return tooLate(held);
      const receipt = await validator.validate({ held, projection });
      if (isDenial(receipt)) return receipt;
      const { outcome: verdict, codes = [] } = receipt.value;
      return { outcome: 'PASS', id: ref.id, verdict, codes, validation: receipt.signed };
    });
  }

  /** Promotes a record on its signed evidence, or rejects it for good if that evidence says no. */
  promote(
    id: string,
    owner: Owner,
    evidence: { readonly projection: SignedDocument; readonly validation: SignedDocument },
    options?: CallOptions,
  ): Promise<Result<Promoted>> {
    return onRecord(this.#door, 'promote', id, owner, bytesOf(evidence), options, async (pipeline, ref) => {
      const promoter = pipeline.promoter();
      const projection = takeSigned('projection', evidence?.projection, MAX_PROJECTION_BYTES);
      const validation = takeDocument('validation', evidence.validation, DOCUMENTS.validation);
      const record = await pipeline.records().findWaiting(ref);
      if ('outcome' in record) return tooLate(record);
      const reached = await promoter.promote({ record, projection, validation });
      if (isDenial(reached)) return reached;
      return reached.moved ? reached.result : tooLate(reached.result);
    });
  }

  /** Withdraws a promoted fragment from every later load and history. Calling it again is safe. */
  revoke(id: string, owner: Owner, options?: CallOptions): Promise<Result<Passed>> {
    return revokeThrough(this.#door, id, owner, options);
  }
}

export function revokeThrough(door: Door, id: string, owner: Owner, options?: CallOptions): Promise<Result<Passed>> {
  return onRecord(door, 'revoke', id, owner, 0, options, async (pipeline, ref) => {
    const promoter = pipeline.promoter();
    const found = await pipeline.records().find(ref);
    if (isDenial(found)) return found;
    if (found.receipt === undefined) return deny('expired');
    if (found.state !== 'PROMOTED' && found.state !== 'REVOKED') return deny('not_promoted');
    const reached = await promoter.move({ record: found.receipt, state: 'REVOKED', reason: 'revoked' });
    return isDenial(reached) ? reached : { outcome: 'PASS', id: ref.id };
  });
}

function onRecord<Value extends Passed>(
  door: Door,
  operation: string,
  id: string,
  owner: Owner,
  bytes: number,
  options: CallOptions | undefined,
  work: (pipeline: Pipeline, ref: RecordRef) => Promise<Result<Value>>,
): Promise<Result<Value>> {
  return door.call(operation, (pipeline) =>
    door.gate.run(bytes, options?.signal, () => work(pipeline, checkRef(id, owner))),
  );
}
