import { Denied, passed } from '../denied.js';
import type { Blob } from '../fetch/fetcher.js';
import type { Certificate } from '../pki/certificate.js';
import { Crl, type CrlAnswer } from '../pki/crl.js';
import { type Path, type PathOptions, validatePath } from '../pki/path.js';
import { type Link, mostTelling, pathExpiry, revocableLinks } from '../pki/revocation.js';
import { deny } from '../reasons.js';
import type { Revocation } from '../trust.js';
import type { DiscoveryDenial } from '../types.js';
import type { Inquiry } from './inquiry.js';

// A CRL stays verified and indexed for as long as its download is cached.
const parsed = new WeakMap<Blob, Crl>();

function crlOf(body: Blob): Crl {
  const crl = parsed.get(body) ?? new Crl(body.bytes);
  parsed.set(body, crl);
  return crl;
}

/** Only the profile's URLs are ever fetched. A certificate that names no point may be served by any of them. */
function pointsFor({ distributionPoints }: Certificate, { points }: Revocation): readonly URL[] {
  if (distributionPoints === undefined) return points;
  const named = distributionPoints.map((name) => URL.parse(name)?.href);
  return points.filter(({ href }) => named.includes(href));
}

async function firstSoundCrl(inquiry: Inquiry, revocation: Revocation, link: Link): Promise<CrlAnswer> {
  const denials: DiscoveryDenial[] = [];
  for (const url of pointsFor(link.certificate, revocation)) {
    const fetched = await inquiry.tryFetch('crl', { url, limits: { maxBytes: revocation.maxBytes } });
    if ('outcome' in fetched) {
      denials.push(fetched);
      continue;
    }
    const answer = crlOf(fetched.body as Blob).check(link.certificate, link.issuer, revocation, inquiry.now);
    if (answer.outcome === 'PASS') {
      inquiry.holdsUntil(Math.min(answer.expiresAt, fetched.fetchedAt + revocation.refreshMs));
      return answer;
    }
    denials.push(answer);
  }
  throw new Denied(mostTelling(denials) ?? denials[0] ?? deny('crl_point_not_allowed'));
}

/** Validates the path, and only then fetches a CRL for each certificate on it. */
export async function decideCertificate(
  inquiry: Inquiry,
  revocation: Revocation,
  chain: readonly Blob[],
  use: Pick<PathOptions, 'purpose' | 'host'>,
): Promise<Path> {
  const certificates = chain.map(({ bytes }) => bytes);
  const anchors = revocation.anchors.certificates;
  const { path } = passed(validatePath(certificates, { ...use, anchors, now: inquiry.now }));
  inquiry.holdsUntil(pathExpiry(path));
  for (const link of revocableLinks(path, revocation.leafOnly)) {
    const { mark, revoked } = await firstSoundCrl(inquiry, revocation, link);
    await inquiry.refuseRollback(mark);
    if (revoked) throw new Denied(deny('certificate_revoked'));
  }
  return path;
}
