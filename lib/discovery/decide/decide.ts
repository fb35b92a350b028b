import { Denied } from '../denied.js';
import type { Blob } from '../fetch/fetcher.js';
import type { NameRecord } from '../name-record.js';
import type { Path } from '../pki/path.js';
import { deny } from '../reasons.js';
import type { DiscoveryDenial } from '../types.js';
import { decideCertificate } from './certificate.js';
import type { Inquiry } from './inquiry.js';
import { decideName } from './name.js';
import { decideRoute, type RouteFindings } from './route.js';

export type Question =
  | { readonly kind: 'route'; readonly target: string; readonly bindings: readonly string[] }
  | { readonly kind: 'name'; readonly target: string }
  | { readonly kind: 'client_certificate'; readonly chain: readonly Blob[] };

export type Findings = { readonly outcome: 'PASS' } & (
  | ({ readonly kind: 'route' } & RouteFindings)
  | { readonly kind: 'name'; readonly record: NameRecord }
  | { readonly kind: 'client_certificate'; readonly path: Path }
);

async function findings(inquiry: Inquiry, question: Question): Promise<Findings> {
  const outcome = 'PASS';
  const { kind } = question;
  if (kind === 'route') return { outcome, kind, ...(await decideRoute(inquiry, question.target, question.bindings)) };
  if (kind === 'name') return { outcome, kind, record: await decideName(inquiry, question.target) };
  const { revocation } = inquiry.trust;
  if (revocation === undefined) throw new Denied(deny('check_not_configured'));
  return { outcome, kind, path: await decideCertificate(inquiry, revocation, question.chain, { purpose: 'client' }) };
}

/** The one procedure behind a live decision and its replay. It rejects only if its sources do. */
export async function decide(inquiry: Inquiry, question: Question): Promise<Findings | DiscoveryDenial> {
  if (inquiry.now >= inquiry.trust.notAfter) return deny('profile_expired');
  try {
    return await findings(inquiry, question);
  } catch (error) {
    if (error instanceof Denied) return error.denial;
    throw error;
  }
}
