import type { ReceiptSigner, Signed } from '../../evidence/receipts.js';
import type { Projected, ProjectionRules } from '../content/project.js';
import { allOf, asBuffer, runContent } from '../content/run.js';
import type { Result } from '../reasons.js';
import { type Held, type IssuedProjection, sizeOf, sourcesOf } from '../record.js';
import { policyOf, required, type Setup } from '../setup/setup.js';
import { advance, each, eachLive } from './batch.js';
import { type StageQueue, signerOf, stageBatcher } from './stage.js';

/** Turns quarantined bytes into a signed, typed view of them: cleaned, redacted and split into bounded items. */
export class Projector {
  readonly #rules: ProjectionRules;
  readonly #signer: ReceiptSigner;
  readonly #batcher: StageQueue<Held, Result<IssuedProjection>>;

  constructor(setup: Setup) {
    this.#signer = signerOf(setup, 'projection');
    this.#rules = {
      maxItemBytes: policyOf(setup, 'promotion').value.maximum_projection_item_bytes,
      kinds: policyOf(setup, 'validation').value.redact,
      key: required(setup.pseudonymKey, 'pseudonym_key'),
    };
    this.#batcher = stageBatcher(setup, 'project', async (batch) =>
      advance(await allOf(eachLive(batch, projectHeld, this.#rules)), (projected) => this.#sign(projected)),
    );
  }

  project(held: Held): Promise<Result<IssuedProjection>> {
    return this.#batcher.add(held, sizeOf(held));
  }

  async #sign(projected: Projected[]): Promise<IssuedProjection[]> {
    return each(projected, withSignature, await this.#signer.sign(projected.map(payloadOf)));
  }
}

function projectHeld(held: Held, rules: ProjectionRules): Result<Projected> | Promise<Result<Projected>> {
  const assembledFrom = held.earlier?.map(({ receipt: { value } }) => ({
    quarantine_id: value.quarantine_id,
    raw_sha256: value.raw_sha256,
  }));
  return runContent(
    'project',
    { record: held.receipt.value, sources: sourcesOf(held), assembledFrom, rules },
    sizeOf(held),
  );
}

const payloadOf = ({ payload }: Projected): Buffer => asBuffer(payload);

function withSignature(
  { value, sha256, items, verbatim }: Projected,
  signed: Signed[],
  place: number,
): IssuedProjection {
  return { value, sha256, items, verbatim, signed: signed[place] as Signed };
}
