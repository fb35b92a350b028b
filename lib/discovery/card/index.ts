export { type PinCardOptions, type PinnedCard, pinAgentCard } from './pin.js';
export { type CardPolicy, loadCardPolicy } from './policy.js';
export type { CardPolicyDocument } from './policy-document.js';
export { CARD_REASONS, type CardDenial, type CardReason } from './reasons.js';
export { type SignCardOptions, type SignedCard, signAgentCard } from './sign.js';
export type * from './types.js';
export { type VerifyCardOptions, verifyAgentCard } from './verify.js';
