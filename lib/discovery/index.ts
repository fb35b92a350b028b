export * from './card/index.js';
export type { DiscoveryOptions, DiscoveryOverrides } from './config.js';
export type { Decision as DiscoveryDecision } from './decision.js';
export { Discovery } from './discovery.js';
export {
  type DiscoveryRecord,
  type DiscoveryRecordOptions,
  type VerifiedDiscoveryRecord,
  verifyDiscoveryRecord,
} from './discovery-record.js';
export { type ExportedDecision, exportDecisions } from './export.js';
export { peerCertificates } from './fetch/peer-certificates.js';
export { type Manifest, type ManifestOptions, type VerifiedManifest, verifyManifest } from './manifest.js';
export { loadManifestPolicy, type ManifestPolicy } from './manifest-policy.js';
export type { Mark } from './mark.js';
export { type NameRecord, type NameRecordOptions, type VerifiedNameRecord, verifyNameRecord } from './name-record.js';
export { Crl } from './pki/crl.js';
export {
  type CertificateOptions,
  TrustAnchors,
  type VerifiedCertificate,
  verifyCertificate,
} from './pki/revocation.js';
export type { DiscoveryProfile } from './profile-schema.js';
export { DISCOVERY_REASONS, type DiscoveryReason } from './reasons.js';
export { type ReplayedDecision, type ReplayKeys, replayDecision } from './replay.js';
export type {
  ApprovedCertificate,
  ApprovedName,
  ApprovedRoute,
  ClientCertificateChecker,
  DiscoveryCallOptions,
  DiscoveryDenial,
  ResolveOptions,
  RouteResolver,
  SignedDecision,
} from './types.js';
