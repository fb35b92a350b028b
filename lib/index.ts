import type { CardReason, DiscoveryReason } from './discovery/index.js';
import type { QuarantineReason } from './quarantine/index.js';

export * from './a2a/index.js';
export * from './boundary/index.js';
export * from './discovery/index.js';
export * from './evidence/index.js';
export * from './json/index.js';
export * from './quarantine/index.js';

/** Every reason that a control gives for a denial. */
export type ReasonCode = QuarantineReason | CardReason | DiscoveryReason;
