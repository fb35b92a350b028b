import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import type { PeerBody } from '../a2a/body.js';
import type { Database } from '../database/database.js';
import { prepareScreen } from '../json/screen.js';
import { type Admitted, admitted } from './admitted.js';
import {
  type AdmitOptions,
  type CallOptions,
  checkAdmitOptions,
  checkId,
  checkIdentity,
  checkName,
  checkScope,
  checkStream,
  type Identity,
  type LoadOptions,
} from './arguments.js';
import { contentThreads } from './content/run.js';
import { DOCUMENTS } from './documents.js';
import { Door, type Provenance } from './door.js';
import { attempt, isDenial, type Result } from './reasons.js';
import type { EphemeralOptions } from './setup/ephemeral.js';
import { ephemeralSource, fileSource, type SetupSource } from './setup/open.js';
import { type AirlockOptions, databaseOf, policyOf, type Setup, STAGES } from './setup/setup.js';
import { SingleStages } from './single-stages.js';
import type { History, Loaded } from './stages/assembler.js';
import type { Quarantined } from './stages/ingress.js';
import type { Scope } from './store/load.js';
import { type AdmitStreamOptions, type HeldBytes, StreamAdmission, type StreamOutcome, streamFault } from './stream.js';
import { orderedIngress } from './stream-ingress.js';

/** Kept from users, because the body is trusted to be that of the bytes. */
export const ADMIT_READ: unique symbol = Symbol('admitRead');

/** Runs every stage up to promotion. The operator's commands call it too, with a provenance. */
export function admitThrough(
  door: Door,
  bytes: Uint8Array,
  identity: Identity,
  options: AdmitOptions,
  provenance: Provenance,
): Promise<Result<Admitted>> {
  return door.call('admit', (pipeline) => {
    pipeline.requireDeciders();
    return door.enter(pipeline, bytes, identity, options, provenance, async (arrival) => {
      const { length } = arrival.raw;
      const turn = pipeline.window.enter(length);
      if (turn !== undefined) await turn;
      try {
        const stored = await pipeline.ingress().quarantine(arrival);
        if (isDenial(stored)) return stored;
        const { id, head, held } = stored;
        const result = await (held ? pipeline.decide(held) : pipeline.resume({ tenant: arrival.identity.tenant, id }));
        return isDenial(result) ? result : admitted(result, head, held === undefined);
      } finally {
        pipeline.window.leave(length);
      }
    });
  });
}

/** Loads and compiles now what would otherwise block the event loop under the first message. */
function prepareFor({ signers }: Setup): void {
  for (const stage of STAGES) if (signers[stage] !== undefined) DOCUMENTS[stage].prepare();
  if (signers.promotion !== undefined) DOCUMENTS.fragment.prepare();
  if (signers.validation !== undefined) prepareScreen();
  contentThreads();
}

/** The one door between a peer's bytes and a model. Its controls return an outcome, and never throw. */
export class Airlock extends SingleStages {
  readonly #source: SetupSource;
  readonly #door: Door;
  readonly #heldBytes: HeldBytes = { unfinished: 0, working: 0 };
  #reloading: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;

  private constructor(source: SetupSource, setup: Setup) {
    const door = new Door(setup);
    super(door);
    this.#source = source;
    this.#door = door;
  }

  /** Opens a configuration written by `airlock init`. Throws if a key, a policy or the schema is not in order. */
  static open(configPath: string, options: AirlockOptions = {}): Promise<Airlock> {
    return Airlock.from(fileSource(resolve(configPath), options));
  }

  /** An airlock in memory, with throwaway keys: for tests and trials. */
  static async ephemeral(options: EphemeralOptions): Promise<Airlock> {
    return Airlock.from(await ephemeralSource(options));
  }

  /** @internal */
  static async from(source: SetupSource): Promise<Airlock> {
    try {
      const setup = await source.load();
      prepareFor(setup);
      return new Airlock(source, setup);
    } catch (error) {
      await source.close();
      throw error;
    }
  }

  /** The ingress policy's limit on a body. */
  get maxMessageBytes(): number {
    return policyOf(this.#door.pipeline.setup, 'ingress').value.maximum_message_bytes;
  }

  /** Quarantines, projects, validates and promotes one body. Calling it again with the same Message is safe. */
  admit(bytes: Uint8Array, identity: Identity, options: AdmitOptions = {}): Promise<Result<Admitted>> {
    return admitThrough(this.#door, bytes, identity, options, {});
  }

  /** @internal As `admit`, for an adapter that has had to read the bytes already, and owns them. */
  [ADMIT_READ](
    { bytes, body }: { readonly bytes: Uint8Array; readonly body: PeerBody | undefined },
    identity: Identity,
    options: AdmitOptions,
  ): Promise<Result<Admitted>> {
    return admitThrough(this.#door, bytes, identity, options, { body });
  }

  /** Admits server-sent events: one outcome for each event, but only one for all the chunks of an artifact. */
  async *admitStream(
    sseBytes: AsyncIterable<Uint8Array>,
    identity: Identity,
    options: AdmitStreamOptions = {},
  ): AsyncGenerator<StreamOutcome> {
    const door = this.#door;
    const { pipeline, gate } = door;
    const stream = attempt(() => {
      checkStream(sseBytes);
      const checked = checkIdentity(identity);
      const eventOptions = { dialect: options.dialect, direction: 'response', signal: options.signal } as const;
      checkAdmitOptions(eventOptions);
      pipeline.requireDeciders();
      const store = orderedIngress(pipeline);
      const quarantine = (raw: Buffer): Promise<Result<Quarantined>> =>
        door.enter(pipeline, raw, checked, eventOptions, { streamed: true }, store);
      const parts = { pipeline, gate, quarantine, heldBytes: this.#heldBytes, maxEventBytes: this.maxMessageBytes };
      return new StreamAdmission(parts, options);
    });
    for await (const outcome of isDenial(stream) ? [streamFault(stream)] : stream.run(sseBytes)) {
      pipeline.setup.telemetry.count('admit_stream', outcome);
      yield outcome;
    }
  }

  /** Releases a promoted fragment, sealed: once, and only for its tenant, target and work scope. */
  loadForContext(id: string, scope: Scope, options: LoadOptions = {}): Promise<Result<Loaded>> {
    return this.#door.call('load', (pipeline) => {
      const use = { id: checkId(id), scope: checkScope(scope) };
      const useId = options.useId === undefined ? randomUUID() : checkName('useId', options.useId);
      return this.#door.gate.run(0, options.signal, async (caller) => {
        const loading = { id: use.id, scope: use.scope, useId, caller };
        const loaded = await pipeline.assembler().load(loading);
        if (!isDenial(loaded) || loaded.reason !== 'database_unavailable') return loaded;
        // The use may have been stored and only its reply lost.
        const again = await pipeline.assembler().load(loading);
        return isDenial(again) || options.useId !== undefined ? again : Object.assign(again, { repeated: false });
      });
    });
  }

  /** The fragments already loaded in a work scope, for a later turn. Expired and revoked ones are left out. */
  loadHistory(scope: Scope, options: CallOptions = {}): Promise<Result<History>> {
    return this.#door.call('load_history', (pipeline) =>
      this.#door.gate.run(0, options.signal, () => pipeline.assembler().loadHistory(checkScope(scope))),
    );
  }

  /** Counts a body that the caller refused before it could be admitted, so that the counts still reconcile. */
  async countRefusal(tenant: string, reason: string): Promise<void> {
    await this.#door.countRefusal(tenant, reason);
  }

  /** The connections of a role that sits beside the pipeline. */
  database(role: 'runtime' | 'discovery'): Database {
    return databaseOf(this.#door.pipeline.setup, role);
  }

  /** Reads the configuration, keys and policies again. If any is not in order it throws, and nothing changes. */
  reload(): Promise<void> {
    const reloaded = this.#reloading.then(async () => this.#door.replace(await this.#source.load()));
    this.#reloading = reloaded.catch(() => {});
    return reloaded;
  }

  /** Refuses new calls, waits for those in flight, and closes the connections. */
  close(): Promise<void> {
    this.#closing ??= Promise.all([this.#reloading, this.#door.close()]).then(() => this.#source.close());
    return this.#closing;
  }
}
