import type { TaskState, WireDialect } from './body.js';

export type Version = '1.0' | '0.3';

export function dialectOf(version: Version, isRpc: boolean): WireDialect {
  if (version === '1.0') return isRpc ? '1.0-jsonrpc' : '1.0-rest';
  return isRpc ? '0.3-jsonrpc' : '0.3-rest';
}

/** Each operation by its 1.0 name, with its 0.3 name. */
const LEGACY_METHODS = {
  SendMessage: 'message/send',
  SendStreamingMessage: 'message/stream',
  GetTask: 'tasks/get',
  ListTasks: 'tasks/list',
  CancelTask: 'tasks/cancel',
  SubscribeToTask: 'tasks/resubscribe',
  CreateTaskPushNotificationConfig: 'tasks/pushNotificationConfig/set',
  GetTaskPushNotificationConfig: 'tasks/pushNotificationConfig/get',
  ListTaskPushNotificationConfigs: 'tasks/pushNotificationConfig/list',
  DeleteTaskPushNotificationConfig: 'tasks/pushNotificationConfig/delete',
  GetExtendedAgentCard: 'agent/getAuthenticatedExtendedCard',
} as const;

export type Operation = keyof typeof LEGACY_METHODS;

export interface Method {
  readonly operation: Operation;
  readonly version: Version;
}

export const METHODS: ReadonlyMap<unknown, Method> = new Map(
  (Object.keys(LEGACY_METHODS) as Operation[]).flatMap((operation): [string, Method][] => [
    [operation, { operation, version: '1.0' }],
    [LEGACY_METHODS[operation], { operation, version: '0.3' }],
  ]),
);

export function carriesMessage(operation: Operation): boolean {
  return operation === 'SendMessage' || operation === 'SendStreamingMessage';
}

/** In the order of their numbers in the proto file. */
const STATES: readonly TaskState[] = [
  'unknown',
  'submitted',
  'working',
  'completed',
  'failed',
  'canceled',
  'input-required',
  'rejected',
  'auth-required',
];

export function protoStateName(state: TaskState, version: Version): string {
  if (state === 'canceled' && version === '0.3') return 'TASK_STATE_CANCELLED';
  return `TASK_STATE_${state === 'unknown' ? 'UNSPECIFIED' : state.toUpperCase().replace('-', '_')}`;
}

export const STATE_SPELLINGS: ReadonlyMap<unknown, TaskState> = new Map(
  STATES.flatMap((state, number) =>
    [state, number, protoStateName(state, '1.0'), protoStateName(state, '0.3')].map(
      (spelling): [unknown, TaskState] => [spelling, state],
    ),
  ),
);

/** Whether the task has ended, or waits for the caller. */
export function isSettled(state: TaskState): boolean {
  return state !== 'unknown' && state !== 'submitted' && state !== 'working';
}

export const ERROR_REASONS: ReadonlySet<unknown> = new Set([
  'TASK_NOT_FOUND',
  'TASK_NOT_CANCELABLE',
  'PUSH_NOTIFICATION_NOT_SUPPORTED',
  'UNSUPPORTED_OPERATION',
  'CONTENT_TYPE_NOT_SUPPORTED',
  'INVALID_AGENT_RESPONSE',
  'EXTENDED_AGENT_CARD_NOT_CONFIGURED',
  'EXTENSION_SUPPORT_REQUIRED',
  'VERSION_NOT_SUPPORTED',
  'INVALID_PARAMS',
]);

export const ROLE_SPELLINGS: ReadonlyMap<unknown, 'user' | 'agent'> = new Map<unknown, 'user' | 'agent'>([
  ['ROLE_USER', 'user'],
  ['ROLE_AGENT', 'agent'],
  [1, 'user'],
  [2, 'agent'],
  ['user', 'user'],
  ['agent', 'agent'],
]);
