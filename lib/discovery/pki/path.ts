import { CLOCK_SKEW_MS } from '../../evidence/time.js';
import { ipFamily } from '../fetch/address.js';
import { type CheckDenial, deny } from '../reasons.js';
import { isStrongKey } from './algorithms.js';
import { type Certificate, type CertificateInput, certificateBlocks, readCertificate } from './certificate.js';
import { checkNameConstraints } from './name-constraints.js';

export interface PathOptions {
  readonly anchors: readonly Certificate[];
  readonly purpose: 'server' | 'client';
  /** A DNS name or an IP address that the leaf must list among its alternative names. */
  readonly host?: string | undefined;
  readonly now: number;
}

/** The leaf first, the anchor last. */
export type Path = readonly [Certificate, ...Certificate[]];

const MAX_CHAIN_LENGTH = 10;
// Certificates that sign one another give a number of paths that grows as a factorial.
const MAX_SIGNATURE_CHECKS = 50;

const PURPOSES = {
  server: { id: '1.3.6.1.5.5.7.3.1', keyUsage: ['digitalSignature', 'keyEncipherment', 'keyAgreement'] },
  client: { id: '1.3.6.1.5.5.7.3.2', keyUsage: ['digitalSignature', 'keyAgreement'] },
};

function* signedPaths(
  path: Path,
  presented: readonly Certificate[],
  anchors: readonly Certificate[],
  budget: { checks: number },
): Generator<Path> {
  const last = path.at(-1) as Certificate;
  const signedBy = (issuer: Certificate): boolean =>
    issuer.subject === last.issuer && budget.checks-- > 0 && last.x509.verify(issuer.publicKey);
  for (const anchor of anchors) if (signedBy(anchor)) yield [...path, anchor];
  for (const issuer of presented) {
    if (!path.includes(issuer) && signedBy(issuer)) yield* signedPaths([...path, issuer], presented, anchors, budget);
  }
}

function checkCertificate(
  certificate: Certificate,
  isAnchor: boolean,
  { purpose, now }: PathOptions,
): CheckDenial | undefined {
  // An anchor is trusted because it is pinned, so its own signature does not matter.
  if (!isStrongKey(certificate.publicKey) || !(isAnchor || certificate.stronglySigned)) {
    return deny('certificate_algorithm_refused');
  }
  if (certificate.unsupported) return deny('certificate_unsupported');
  if (!(certificate.notBefore <= now + CLOCK_SKEW_MS)) return deny('certificate_not_yet_valid');
  if (!(now < certificate.notAfter)) return deny('certificate_expired');
  if (certificate.extendedKeyUsage?.includes(PURPOSES[purpose].id) === false) {
    return deny('certificate_purpose_mismatch');
  }
  return undefined;
}

function checkIssuer(issuer: Certificate, below: readonly Certificate[]): CheckDenial | undefined {
  if (!issuer.isCa || issuer.keyUsage?.includes('keyCertSign') === false) return deny('certificate_issuer_not_ca');
  // A CA's certificate for its own next key counts neither towards the length nor against the constraints.
  const counted = below.filter((certificate, depth) => depth === 0 || certificate.subject !== certificate.issuer);
  if (counted.length - 1 > (issuer.maxPathLength ?? Infinity)) return deny('certificate_path_too_long');
  for (const certificate of counted) {
    const denial = issuer.nameConstraints && checkNameConstraints(certificate, issuer.nameConstraints);
    if (denial) return denial;
  }
  return undefined;
}

function checkLeaf({ keyUsage, x509 }: Certificate, { purpose, host }: PathOptions): CheckDenial | undefined {
  if (keyUsage?.some((usage) => PURPOSES[purpose].keyUsage.includes(usage)) === false) {
    return deny('certificate_purpose_mismatch');
  }
  if (host === undefined) {
    // Otherwise any server of the same CA could stand in for this one.
    return purpose === 'server'
      ? deny('certificate_host_mismatch', 'A server is checked against a `host`, and none was given.')
      : undefined;
  }
  const match = ipFamily(host)
    ? x509.checkIP(host)
    : x509.checkHost(host, { subject: 'never', partialWildcards: false });
  return match === undefined ? deny('certificate_host_mismatch') : undefined;
}

function checkPath(path: Path, options: PathOptions): CheckDenial | undefined {
  for (const [depth, certificate] of path.entries()) {
    const denial =
      checkCertificate(certificate, depth === path.length - 1, options) ??
      (depth === 0 ? checkLeaf(certificate, options) : checkIssuer(certificate, path.slice(0, depth)));
    if (denial) return { ...denial, detail: `${denial.detail} Depth ${depth}; the leaf is 0.` };
  }
  return undefined;
}

/** Finds a valid path from the first certificate of `chain`, through the others in any order, to an anchor. */
export function validatePath(
  chain: CertificateInput,
  options: PathOptions,
): { readonly outcome: 'PASS'; readonly path: Path } | CheckDenial {
  try {
    const blocks = certificateBlocks(chain);
    if (blocks.length > MAX_CHAIN_LENGTH) return deny('certificate_invalid');
    const [leaf, ...presented] = blocks.map(readCertificate);
    if (leaf === undefined) return deny('certificate_missing');
    let firstDenial: CheckDenial | undefined;
    for (const path of signedPaths([leaf], presented, options.anchors, { checks: MAX_SIGNATURE_CHECKS })) {
      const denial = checkPath(path, options);
      if (denial === undefined) return { outcome: 'PASS', path };
      firstDenial ??= denial;
    }
    return firstDenial ?? deny('certificate_untrusted');
  } catch {
    return deny('certificate_invalid');
  }
}
