import { CLOCK_SKEW_MS } from '../../evidence/time.js';
import { sha256 } from '../../json/index.js';
import type { Mark } from '../mark.js';
import { type CheckDenial, deny } from '../reasons.js';
import { verifySignature } from './algorithms.js';
import { pointNames } from './asn1.js';
import type { Certificate } from './certificate.js';
import { CrlEntries } from './crl-entries.js';
import { type CrlHeader, readCrlHeader } from './crl-header.js';
import { derBlocks } from './der.js';

export interface CrlLimits {
  /** How long after its thisUpdate a CRL may be used. Default: 7 days. */
  readonly maxAgeSeconds?: number | undefined;
  /** Default: true. */
  readonly requireNextUpdate?: boolean | undefined;
}

/** What a sound CRL says of one certificate. Its mark counts even when the answer is "revoked". */
export interface CrlAnswer {
  readonly outcome: 'PASS';
  readonly revoked: boolean;
  readonly mark: Mark;
  readonly expiresAt: number;
}

const DEFAULT_MAX_AGE_SECONDS = 7 * 24 * 3600;

function checkScope({ scope, isDelta }: CrlHeader, certificate: Certificate): CheckDenial | undefined {
  if (isDelta || scope?.indirectCRL || scope?.onlySomeReasons) return deny('crl_partial');
  if (scope === undefined) return undefined;
  const wrongKind = certificate.isCa ? scope.onlyContainsUserCerts : scope.onlyContainsCACerts;
  const wrongShard =
    scope.distributionPoint !== undefined &&
    !pointNames(scope.distributionPoint).some((name) => certificate.distributionPoints?.includes(name));
  return wrongKind || wrongShard || scope.onlyContainsAttributeCerts ? deny('crl_scope_mismatch') : undefined;
}

function checkFreshness(header: CrlHeader, tooOldAt: number, limits: CrlLimits, now: number): CheckDenial | undefined {
  if (header.thisUpdate > now + CLOCK_SKEW_MS) return deny('crl_not_yet_valid');
  if (header.nextUpdate === undefined && limits.requireNextUpdate !== false) return deny('crl_next_update_missing');
  if (now >= (header.nextUpdate ?? Infinity)) return deny('crl_expired');
  return now < tooOldAt ? undefined : deny('crl_too_old');
}

/** One CRL, in PEM or DER. Keep the object: it checks the signature and indexes the entries only once. */
export class Crl {
  readonly #header: CrlHeader | undefined;
  #verified: { readonly issuer: string; readonly sha256: string; readonly entries: CrlEntries } | undefined;

  /** Never throws. Bytes that are not a CRL are denied when they are used. */
  constructor(input: Uint8Array | string) {
    try {
      const [der, another] = derBlocks(input, 'X509 CRL');
      this.#header = der === undefined || another !== undefined ? undefined : readCrlHeader(der);
    } catch {
      this.#header = undefined;
    }
  }

  /** `issuer` is the next certificate of a validated path. */
  check(certificate: Certificate, issuer: Certificate, limits: CrlLimits, now: number): CrlAnswer | CheckDenial {
    const header = this.#header;
    if (header === undefined) return deny('crl_invalid');
    if (header.issuer !== issuer.subject) return deny('crl_issuer_mismatch');
    if (!issuer.keyUsage?.includes('crlSign')) return deny('crl_issuer_not_authorized');
    if (this.#verified?.issuer !== issuer.identity) {
      const denial = this.#verify(header, issuer);
      if (denial) return denial;
    }
    const { entries, sha256: digest } = this.#verified as { entries: CrlEntries; sha256: string };
    const tooOldAt = header.thisUpdate + (limits.maxAgeSeconds ?? DEFAULT_MAX_AGE_SECONDS) * 1000;
    const denial = checkScope(header, certificate) ?? checkFreshness(header, tooOldAt, limits, now);
    if (denial) return denial;
    if (entries.indirect) return deny('crl_partial');
    if (header.unknownCritical || entries.unknownCritical) return deny('crl_unsupported');
    if (header.number === undefined) return deny('crl_number_missing');
    return {
      outcome: 'PASS',
      revoked: entries.has(certificate.serial),
      mark: { kind: 'crl', series: seriesOf(certificate, issuer), version: `${header.number}`, sha256: digest },
      expiresAt: Math.min(header.nextUpdate ?? Infinity, tooOldAt),
    };
  }

  /** The entries are walked only once the signature shows who wrote them. */
  #verify({ algorithm, signed, signature, entries }: CrlHeader, issuer: Certificate): CheckDenial | undefined {
    if (algorithm === undefined) return deny('crl_algorithm_refused');
    if (!verifySignature(algorithm, signed, signature, issuer.publicKey)) return deny('crl_signature_invalid');
    try {
      this.#verified = { issuer: issuer.identity, sha256: sha256(signed), entries: new CrlEntries(entries) };
      return undefined;
    } catch {
      return deny('crl_invalid');
    }
  }
}

/**
 * Shards are numbered apart. The series comes from the certificate, not from the CRL or the URL that answered,
 * so that neither a mirror nor an older CRL with another scope starts a new one.
 */
function seriesOf(certificate: Certificate, issuer: Certificate): string {
  const [firstPoint] = (certificate.distributionPoints ?? []).toSorted();
  return sha256(Buffer.from(JSON.stringify([issuer.identity, firstPoint ?? (certificate.isCa ? 'ca' : 'leaf')])));
}
