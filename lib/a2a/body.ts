import type { JsonValue } from '../json/value.js';
import type { Envelope } from './envelope.js';

/** `bare` is an A2A object with no envelope around it. */
export type Dialect = 'bare' | '1.0-jsonrpc' | '1.0-rest' | '0.3-jsonrpc' | '0.3-rest';
export type WireDialect = Exclude<Dialect, 'bare'>;
export type Direction = 'request' | 'response' | 'push';

/** `call` is a well-formed body that carries no peer content, such as GetTask. */
export type BodyKind = 'message' | 'task' | 'task-list' | 'status-update' | 'artifact-update' | 'error' | 'call';

export type TaskState =
  | 'unknown'
  | 'submitted'
  | 'working'
  | 'completed'
  | 'failed'
  | 'canceled'
  | 'input-required'
  | 'rejected'
  | 'auth-required';

/** What can be said of a task without quoting the peer. */
export interface TaskSummary {
  readonly id: string;
  readonly contextId: string | null;
  readonly state: TaskState;
  readonly artifactIds: readonly string[];
}

export interface PeerMessage {
  readonly id: string;
  readonly role: 'user' | 'agent';
  readonly referenceTaskIds: readonly string[];
  /** As parsed, without its envelope. */
  readonly value: JsonValue;
}

/** Media types are lower case, without parameters. */
export type PeerPart =
  | { readonly type: 'text'; readonly mediaType: string; readonly text: string }
  | { readonly type: 'data'; readonly mediaType: string; readonly data: JsonValue }
  | { readonly type: 'bytes'; readonly mediaType: string; readonly bytes: Buffer; readonly filename?: string }
  | { readonly type: 'url'; readonly mediaType: string; readonly url: string; readonly filename?: string };

export interface PeerItem {
  /** Where the part stood, the same in every dialect and free of peer text: `artifacts[0].parts[1]`. */
  readonly origin: string;
  /** True only for the text of a request's top-level user message. */
  readonly isRequest: boolean;
  /** False for what the reader lifted from the envelope (a task's state, an error), which has no media type to admit. */
  readonly isPart: boolean;
  readonly part: PeerPart;
}

/** Any A2A body, in one shape. Ids are at most 256 bytes of printable ASCII without spaces. */
export interface PeerBody {
  readonly kind: BodyKind;
  readonly dialect: Dialect;
  readonly direction: Direction;
  /** The top-level Message. Set only when `kind` is `message`. */
  readonly message?: PeerMessage;
  /** One for a task or a status update, any number for a list. */
  readonly tasks?: readonly TaskSummary[];
  /** Set only when `kind` is `error`. */
  readonly errorCode?: number;
  /** The error's ErrorInfo reason, if it is one that A2A defines. */
  readonly errorReason?: string;
  /** Set only when it was asked for. */
  readonly envelope?: Envelope;
  readonly taskId: string | null;
  readonly contextId: string | null;
  /** Set only when `kind` is `artifact-update`. */
  readonly chunk?: { readonly artifactId: string; readonly append: boolean; readonly last: boolean };
  /** Whether a stream may properly end with this body. */
  readonly final: boolean;
  /** Everything that may be projected, in the order received; for a task: status, artifacts, history. */
  readonly items: readonly PeerItem[];
}
