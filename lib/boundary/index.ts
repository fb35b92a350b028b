export type { Classifier, ClassifierContext, Verdict } from './classifier.js';
export { CREDENTIAL_KINDS, REDACTION_KINDS, type RedactionKind, type RedactionOptions } from './sanitizer.js';
export { SEAL_INSTRUCTIONS } from './seal.js';
