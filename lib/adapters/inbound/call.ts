import type { IncomingMessage } from 'node:http';
import type { BodyKind, TaskState, WireDialect } from '../../a2a/body.js';
import type { Operation } from '../../a2a/vocabulary.js';
import type { ContentSource } from '../../boundary/content.js';
import { AirlockError } from '../../json/error.js';
import type { Code } from '../../json/screen.js';
import type { JsonObject, JsonValue } from '../../json/value.js';
import type { Admitted } from '../../quarantine/admitted.js';
import type { Airlock } from '../../quarantine/airlock.js';
import type { Identity } from '../../quarantine/arguments.js';
import type { History } from '../../quarantine/stages/assembler.js';
import { passed } from '../reasons.js';
import type { Execution } from './execution.js';

/** Who is calling, by your authentication and never by the message. */
export interface Caller {
  readonly tenant: string;
  readonly source: string;
  /** Without it, the work scope is derived from the tenant, the source and the A2A context. */
  readonly workScope?: string | undefined;
}

/** What a handler gets in place of the peer's request. */
export interface GuardedCall {
  readonly caller: Caller;
  /** Both are undefined for a push. */
  readonly operation: Operation | undefined;
  readonly dialect: WireDialect | undefined;
  /** The request rebuilt from checked ids and settings. A message's content is replaced by a reference. */
  readonly body: JsonObject;
  /** Undefined for a call that carries no peer content, such as GetTask. */
  readonly content: SealedContent | undefined;
}

/** Where a body belongs. */
export interface Turn {
  readonly identity: Identity;
  readonly contextId: string | null;
  /** False if the body names a task whose context we do not know, so that earlier turns may lie in another scope. */
  readonly isScopeKnown: boolean;
}

/** One admitted and loaded body. */
export class SealedContent {
  /** The quarantine id. */
  readonly id: string;
  /** Sealed, and the only form of the content that a model may see. */
  readonly text: string;
  readonly codes: readonly Code[];
  readonly kind: BodyKind;
  readonly taskId: string | null;
  readonly contextId: string | null;
  /** Set for a task and a status update. */
  readonly state: TaskState | undefined;
  readonly identity: Identity;
  readonly #isScopeKnown: boolean;
  readonly #airlock: Airlock;
  readonly #execution: Execution;

  constructor(admitted: Admitted, text: string, turn: Turn, airlock: Airlock, execution: Execution) {
    this.id = admitted.id;
    this.text = text;
    this.codes = admitted.codes;
    this.kind = admitted.kind;
    this.taskId = admitted.taskId;
    this.contextId = turn.contextId;
    this.state = admitted.head.tasks?.[0]?.state;
    this.identity = turn.identity;
    this.#isScopeKnown = turn.isScopeKnown;
    this.#airlock = airlock;
    this.#execution = execution;
  }

  /** The earlier turns of this work scope that are neither expired nor revoked, sealed, oldest first. */
  async history(): Promise<History> {
    const history = passed(await this.#airlock.loadHistory(this.identity));
    const items = history.items.filter(({ id }) => id !== this.id);
    return { ...history, items, truncated: history.truncated || !this.#isScopeKnown };
  }

  /** Lets `PeerBoundary.permitted` gate an action on this content. */
  source(): ContentSource {
    const { source: peer, tenant } = this.identity;
    return { trust: 'peer_untrusted', peer, tenant, skill: undefined, card: undefined };
  }

  /** Ends the run, and keeps the answer for a retry: a JSON-RPC `result`, or an HTTP+JSON body. */
  remember(result: JsonValue): void {
    this.#execution.end('done', JSON.stringify(result));
  }

  /** Says that nothing was done with the message, so that a prompt retry runs it. */
  release(): void {
    this.#execution.end('released');
  }
}

const CALL = Symbol('a2a-airlock call');
type Marked = IncomingMessage & { [CALL]?: GuardedCall };

export function attachCall(request: IncomingMessage, call: GuardedCall): void {
  (request as Marked)[CALL] = call;
}

/** What the guard made of a node:http, Express or Fastify request. Throws if the request did not pass one. */
export function callOf(request: IncomingMessage | { readonly raw: IncomingMessage }): GuardedCall {
  const call = (request as Marked)[CALL] ?? (request as { raw?: Marked }).raw?.[CALL];
  if (call === undefined) throw new AirlockError('not_guarded', 'Mount the guard ahead of this handler');
  return call;
}
