import type { PeerBody } from '../a2a/body.js';
import type { Observed } from '../evidence/telemetry.js';
import {
  type AdmitOptions,
  checkAdmitOptions,
  checkBytes,
  checkIdentity,
  type Identity,
  isName,
  takeDocument,
} from './arguments.js';
import { joinBytes } from './content/source.js';
import { DOCUMENTS } from './documents.js';
import { Gate } from './gate.js';
import { Pipeline } from './pipeline.js';
import { type Denial, denialOf, isDenial, type Result } from './reasons.js';
import type { Setup } from './setup/setup.js';
import type { Arrival } from './stages/arrival.js';
import { RefusalCounts } from './store/refusals.js';

/** What only the airlock's own callers may say of a body. */
export interface Provenance extends Partial<Pick<Arrival, 'streamed' | 'readmits'>> {
  /** These very bytes, as `readHead` has already read them in the same direction. */
  readonly body?: PeerBody | undefined;
}

/** What every call passes through: its checks, its limits, its telemetry and, if it is refused, its count. */
export class Door {
  pipeline: Pipeline;
  readonly gate: Gate;
  #refusals: RefusalCounts | undefined;

  constructor(setup: Setup) {
    this.pipeline = new Pipeline(setup);
    this.gate = new Gate(setup.settings, setup.telemetry);
    this.#refusals = setup.databases.ingress && new RefusalCounts(setup.databases.ingress);
  }

  async replace(setup: Setup): Promise<void> {
    const refusals = this.#refusals;
    this.pipeline = new Pipeline(setup);
    this.gate.settings = setup.settings;
    this.#refusals = setup.databases.ingress && new RefusalCounts(setup.databases.ingress);
    await refusals?.flush();
  }

  /** Runs one public call, which never throws. */
  async call<Value extends Observed>(
    operation: string,
    work: (pipeline: Pipeline) => Promise<Result<Value>>,
  ): Promise<Result<Value>> {
    const end = this.pipeline.setup.telemetry.begin(operation);
    let result: Result<Value>;
    try {
      result = await work(this.pipeline);
    } catch (error) {
      result = denialOf(error);
    }
    end(result);
    return result;
  }

  /** Checks a body's arguments, copies it and gives it to `work`. A denial that leaves no record is counted. */
  async enter<Value extends object>(
    pipeline: Pipeline,
    bytes: Uint8Array,
    given: Identity,
    options: AdmitOptions,
    { streamed = false, readmits, body }: Provenance,
    work: (arrival: Arrival) => Promise<Result<Value>>,
  ): Promise<Result<Value>> {
    const identity = checkIdentity(given);
    checkAdmitOptions(options);
    const { dialect, direction, deliveryId, transportReceipt, signal } = options;
    const { length } = checkBytes('The body', bytes);
    const result =
      pipeline.ingress().refuseAtOnce(identity, length) ??
      (await this.gate.run(length, signal, (caller) => {
        const transport = transportReceipt && takeDocument('transportReceipt', transportReceipt, DOCUMENTS.transport);
        // A copy, so that the bytes that are screened are the bytes that were stored.
        const raw = joinBytes([bytes]);
        const arrival = { raw, body, identity, dialect, direction, deliveryId, transport, streamed, readmits, caller };
        return work(arrival);
      }));
    if (isDenial(result)) await this.#countIfUnrecorded(identity.tenant, result);
    else this.#refusals?.retry();
    return result;
  }

  countRefusal(tenant: string, reason: string): Promise<unknown> {
    return (isName(tenant) && isName(reason) && this.#refusals?.add(tenant, reason)) || Promise.resolve();
  }

  async close(): Promise<void> {
    await this.gate.close();
    const refusals = this.#refusals;
    this.#refusals = undefined;
    await refusals?.flush();
  }

  /** An ERROR does not wait for its count, because the database may be what is wrong. */
  #countIfUnrecorded(tenant: string, { id, reason, outcome }: Denial): Promise<unknown> | undefined {
    const counted = id === undefined ? this.countRefusal(tenant, reason) : undefined;
    return outcome === 'ERROR' ? undefined : counted;
  }
}
