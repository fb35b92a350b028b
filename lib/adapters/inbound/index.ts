export { ADAPTER_REASONS, type AdapterReason, DeniedError } from '../reasons.js';
export { workScopeOf } from '../scope.js';
export type { Authenticate } from './authenticate.js';
export { type Caller, callOf, type GuardedCall, type SealedContent } from './call.js';
export type { Door, DoorOptions } from './door.js';
export type { InterruptedExecution } from './executions.js';
export { Gateway, type GatewayOptions } from './gateway.js';
export { type MutualTlsOptions, mutualTls } from './mutual-tls.js';
export { PushReceiver } from './push-receiver.js';
