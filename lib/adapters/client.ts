export { GuardedPeer, type GuardedPeerOptions } from './outbound/guarded-peer.js';
export { sealedText } from './outbound/sealed-text.js';
export { ADAPTER_REASONS, type AdapterReason, DeniedError } from './reasons.js';
export { workScopeOf } from './scope.js';
