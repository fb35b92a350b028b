import type { RequestOptions } from 'node:https';
import type { DenialOf } from '../evidence/outcome.js';
import type { CardReason } from './card/reasons.js';
import type { CardInterface, VerifiedCard } from './card/types.js';
import type { NameRecord } from './name-record.js';
import type { DiscoveryReason } from './reasons.js';

/** `id` names the stored decision, when the question got far enough to have one. */
export type DiscoveryDenial = DenialOf<DiscoveryReason | CardReason>;

export interface DiscoveryCallOptions {
  readonly tenant: string;
  /** Stops this caller's wait. Others who wait for the same answer still get it. */
  readonly signal?: AbortSignal | undefined;
}

export interface ResolveOptions extends DiscoveryCallOptions {
  /** The protocol bindings that the client speaks, such as `JSONRPC`. */
  readonly bindings: readonly string[];
}

export interface SignedDecision {
  readonly id: string;
  /** The exact JSON text that was signed. */
  readonly payload: string;
  /** A cosign bundle for it. */
  readonly bundle: string;
}

/** Frozen throughout, because callers share it until it expires. */
export interface Approval {
  readonly outcome: 'PASS';
  /** Epoch milliseconds. Ask again for each use: until then the answer comes from memory. */
  readonly expiresAt: number;
  readonly decision: SignedDecision;
}

export interface ApprovedRoute extends Approval, Omit<VerifiedCard, 'outcome'> {
  /** The one interface to call. */
  readonly interface: CardInterface;
  /**
   * SHA-256 of the endpoint's certificate whose revocation was checked, or null if the profile asks for no such check.
   * A connection that presents another certificate is not covered by this decision.
   */
  readonly certificateSha256: string | null;
}

export interface ApprovedName extends Approval {
  readonly record: NameRecord;
}

export interface ApprovedCertificate extends Approval {
  readonly certificateSha256: string;
  /** The leaf's subject alternative names, by which to look the peer up. */
  readonly names: { readonly dns: readonly string[]; readonly uri: readonly string[] };
}

export type EndpointConnectOptions = Pick<
  RequestOptions,
  'ca' | 'minVersion' | 'rejectUnauthorized' | 'lookup' | 'agent' | 'checkServerIdentity'
>;

/** The part of `Discovery` that an outbound client needs. */
export interface RouteResolver {
  resolve(nameOrCardUrl: string, options: ResolveOptions): Promise<ApprovedRoute | DiscoveryDenial>;
  /**
   * Options for `https.request` that hold a call to the profile's TLS roots and address rules. A refused address is
   * AirlockError `address_not_allowed`: thrown here if the URL holds it, and otherwise emitted by the request.
   */
  connectOptions(url: URL): EndpointConnectOptions;
}

/** The part of `Discovery` that a server with mutual TLS needs. */
export interface ClientCertificateChecker {
  /** `chain` is PEM or DER, the leaf first. `peerCertificates(socket)` gives it. */
  checkClientCertificate(
    chain: readonly (string | Uint8Array)[],
    options: DiscoveryCallOptions,
  ): Promise<ApprovedCertificate | DiscoveryDenial>;
}
