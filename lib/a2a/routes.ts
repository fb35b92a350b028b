import type { Operation } from './vocabulary.js';

/** The HTTP+JSON routes of both versions, by how their paths end. What comes before is the mount point and tenant. */
const ROUTES: readonly (readonly [method: string, path: RegExp, operation: Operation])[] = [
  ['POST', /\/message:send$/, 'SendMessage'],
  ['POST', /\/message:stream$/, 'SendStreamingMessage'],
  ['POST', /\/tasks\/[^/]+:cancel$/, 'CancelTask'],
  ['POST', /\/tasks\/[^/]+:subscribe$/, 'SubscribeToTask'],
  ['POST', /\/tasks\/[^/]+\/pushNotificationConfigs$/, 'CreateTaskPushNotificationConfig'],
  ['GET', /\/tasks\/[^/]+:subscribe$/, 'SubscribeToTask'],
  ['GET', /\/tasks\/[^/]+\/pushNotificationConfigs$/, 'ListTaskPushNotificationConfigs'],
  ['GET', /\/tasks\/[^/]+\/pushNotificationConfigs\/[^/]+$/, 'GetTaskPushNotificationConfig'],
  ['GET', /\/tasks\/[^/]+$/, 'GetTask'],
  ['GET', /\/tasks$/, 'ListTasks'],
  ['GET', /\/(?:extendedAgentCard|v1\/card)$/, 'GetExtendedAgentCard'],
  ['DELETE', /\/tasks\/[^/]+\/pushNotificationConfigs\/[^/]+$/, 'DeleteTaskPushNotificationConfig'],
];

export function restOperation(method: string | undefined, path: string): Operation | undefined {
  for (const route of ROUTES) if (route[0] === method && route[1].test(path)) return route[2];
  return undefined;
}
