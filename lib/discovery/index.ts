export * from './card/index.js';
export { peerCertificates } from './fetch/peer-certificates.js';
export { DISCOVERY_REASONS, type DiscoveryReason } from './reasons.js';
export type * from './types.js';
