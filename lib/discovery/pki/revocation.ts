import { AirlockError } from '../../json/error.js';
import { checkRollback, type Mark } from '../mark.js';
import { type CheckDenial, deny } from '../reasons.js';
import { type Certificate, type CertificateInput, certificateBlocks, readCertificate } from './certificate.js';
import { Crl, type CrlAnswer, type CrlLimits } from './crl.js';
import { type Path, validatePath } from './path.js';

export interface CertificateOptions extends CrlLimits {
  readonly anchors: TrustAnchors;
  /** PEM or DER is read anew at each call, and a `Crl` only once. */
  readonly crls: readonly (Crl | Uint8Array | string)[];
  readonly purpose: 'server' | 'client';
  /** A DNS name or an IP address that the leaf must list among its alternative names. Required for a server. */
  readonly host?: string;
  /** Ask for no CRL about intermediate CAs. Default: false. */
  readonly leafOnly?: boolean;
  /** The `marks` of earlier results, `certificate_revoked` included, to refuse older CRLs. */
  readonly seen?: readonly Mark[];
  /** Epoch milliseconds. */
  readonly now?: number;
}

export interface VerifiedCertificate {
  readonly outcome: 'PASS';
  /** SHA-256 of each certificate of the path, the leaf first and the anchor last. */
  readonly path: readonly string[];
  /** Epoch milliseconds at which a certificate or a CRL stops being usable. */
  readonly expiresAt: number;
  readonly marks: readonly Mark[];
}

/** The pinned certificates, parsed once. */
export class TrustAnchors {
  readonly certificates: readonly Certificate[];

  constructor(input: CertificateInput) {
    try {
      this.certificates = certificateBlocks(input).map(readCertificate);
    } catch {
      throw new AirlockError('invalid_trust_anchor', 'A trust anchor is not a certificate in PEM or DER.');
    }
  }
}

export interface Link {
  readonly certificate: Certificate;
  readonly issuer: Certificate;
}

/** The certificates of a path that need a CRL. Nobody can revoke an anchor but whoever pinned it. */
export function revocableLinks(path: Path, leafOnly: boolean | undefined): Link[] {
  const issuers = path.slice(1, leafOnly ? 2 : undefined);
  return issuers.map((issuer, depth) => ({ certificate: path[depth] as Certificate, issuer }));
}

export function pathExpiry(path: Path): number {
  return Math.min(...path.map(({ notAfter }) => notAfter));
}

/** Another CA's CRL says nothing about why this CA's could not be used. */
export function mostTelling<Denial extends { readonly reason: string }>(
  denials: readonly Denial[],
): Denial | undefined {
  return denials.find(({ reason }) => reason !== 'crl_issuer_mismatch');
}

function newestAnswer(results: readonly (CrlAnswer | CheckDenial)[]): CrlAnswer | CheckDenial {
  const [newest] = results
    .filter((result) => result.outcome === 'PASS')
    .sort((a, b) => Number(BigInt(b.mark.version) - BigInt(a.mark.version)) || Number(b.revoked) - Number(a.revoked));
  return newest ?? mostTelling(results.filter((result) => result.outcome !== 'PASS')) ?? deny('crl_missing');
}

/** Validates the path of a chain, leaf first, and then looks each of its certificates up in its issuer's CRL. */
export function verifyCertificate(
  chain: CertificateInput,
  options: CertificateOptions,
): VerifiedCertificate | (CheckDenial & { readonly marks?: readonly Mark[] }) {
  const { anchors, purpose, host, now = Date.now(), seen = [] } = options;
  const validated = validatePath(chain, { anchors: anchors.certificates, purpose, host, now });
  if (validated.outcome !== 'PASS') return validated;
  const crls = (options.crls ?? []).map((crl) => (crl instanceof Crl ? crl : new Crl(crl)));
  const answers: CrlAnswer[] = [];
  for (const { certificate, issuer } of revocableLinks(validated.path, options.leafOnly)) {
    const answer = newestAnswer(crls.map((crl) => crl.check(certificate, issuer, options, now)));
    if (answer.outcome !== 'PASS') return answer;
    for (const earlier of seen) {
      const denial = earlier.series === answer.mark.series && checkRollback(answer.mark, earlier);
      if (denial) return denial;
    }
    answers.push(answer);
    // Without this mark, the CRL from before the revocation would pass again.
    if (answer.revoked) return { ...deny('certificate_revoked'), marks: answers.map(({ mark }) => mark) };
  }
  return {
    outcome: 'PASS',
    path: validated.path.map(({ sha256 }) => sha256),
    expiresAt: Math.min(pathExpiry(validated.path), ...answers.map(({ expiresAt }) => expiresAt)),
    marks: answers.map(({ mark }) => mark),
  };
}
