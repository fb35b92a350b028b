export type { Permission, ProposedAction } from './action.js';
export { type ContainContext, PeerBoundary, type PeerBoundaryOptions, type PeerResult } from './boundary.js';
export type { Classifier, ClassifierContext, Verdict } from './classifier.js';
export { type Authority, Containment } from './containment.js';
export type { ContentAttributes, ContentSource, PeerContent } from './content.js';
export { ContainmentError, type Gate, PeerActionError, PeerInvocationError, PeerSuspicionError } from './errors.js';
export type { OnSuspicion, PeerTrustPolicy, TrustDecision } from './policy.js';
export { CREDENTIAL_KINDS, REDACTION_KINDS, type RedactionKind, type RedactionOptions } from './sanitizer.js';
export { SEAL_INSTRUCTIONS } from './seal.js';
