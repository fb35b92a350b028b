import { naming } from '../evidence/outcome.js';
import { type Denial, isDenial, type Result } from './reasons.js';
import type { Held, Promoted, RecordRef } from './record.js';
import type { Setup } from './setup/setup.js';
import { Assembler } from './stages/assembler.js';
import { Ingress } from './stages/ingress.js';
import type { Reached } from './stages/move.js';
import { Projector } from './stages/projector.js';
import { Promoter } from './stages/promoter.js';
import { Records } from './stages/records.js';
import { type SignatureCheck, signatureCheck } from './stages/stage.js';
import { Validator } from './stages/validator.js';
import { Window } from './window.js';

const WINDOWS_IN_THE_QUEUE = 64;

type BeforeVerdict = () => Promise<Denial | undefined>;

function resultOf(reached: Result<Reached>, id: string): Result<Promoted> {
  return isDenial(reached) ? naming(reached, id) : reached.result;
}

function once<Value>(make: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= make());
}

/**
 * The stages of one configuration. Each is made on first use, and throws `not_configured` if this process lacks its
 * key, policy or login. A message keeps the pipeline that it started in, so a reload never mixes two policies.
 */
export class Pipeline {
  readonly setup: Setup;
  readonly window: Window;
  readonly ingress: () => Ingress = once(() => new Ingress(this.setup));
  readonly records: () => Records = once(() => new Records(this.setup));
  readonly projector: () => Projector = once(() => new Projector(this.setup));
  readonly validator: () => Validator = once(() => new Validator(this.setup));
  readonly promoter: () => Promoter = once(() => new Promoter(this.setup));
  readonly assembler: () => Assembler = once(() => new Assembler(this.setup));
  readonly projectionCheck: () => SignatureCheck = once(() => signatureCheck(this.setup, 'projection'));

  constructor(setup: Setup) {
    this.setup = setup;
    this.window = new Window(setup.settings.max_queued_bytes / WINDOWS_IN_THE_QUEUE);
  }

  /** Throws before anything is quarantined that this process could not then decide. */
  requireDeciders(): void {
    this.projector();
    this.validator();
    this.promoter();
  }

  /** Takes a record from quarantine to its result. `beforeVerdict` may still stop it. */
  async decide(held: Held, beforeVerdict?: BeforeVerdict): Promise<Result<Promoted>> {
    const id = held.receipt.value.quarantine_id;
    const projection = await this.projector().project(held);
    if (isDenial(projection)) {
      const denial = naming(projection, id);
      return denial.reason === 'projection_too_large' ? this.#reject(held, denial, beforeVerdict) : denial;
    }
    const validation = await this.validator().validate({ held, projection });
    if (isDenial(validation)) return naming(validation, id);
    const stopped = beforeVerdict && (await beforeVerdict());
    return resultOf(stopped ?? (await this.promoter().promote({ record: held.receipt, projection, validation })), id);
  }

  /** For a record that no later attempt could project. */
  async #reject(
    { receipt }: Held,
    denial: Denial,
    beforeVerdict: BeforeVerdict | undefined,
  ): Promise<Result<Promoted>> {
    const move = { record: receipt, state: 'REJECTED', reason: denial.reason, denial } as const;
    return resultOf((await beforeVerdict?.()) ?? (await this.promoter().move(move)), receipt.value.quarantine_id);
  }

  /** The result of a stored record, which is decided now if nothing has decided it yet. */
  async resume(ref: RecordRef): Promise<Result<Promoted>> {
    const opened = await this.records().openWaiting(ref);
    if (isDenial(opened)) return naming(opened, ref.id);
    return 'outcome' in opened ? opened : this.decide(opened);
  }
}
