import type { Findings } from './decide/decide.js';
import type { Approval, ApprovedCertificate, ApprovedName, ApprovedRoute } from './types.js';

export interface Approvals {
  readonly route: ApprovedRoute;
  readonly name: ApprovedName;
  readonly client_certificate: ApprovedCertificate;
}

/** What callers see of a decision that passed. */
export function approve(findings: Findings, approval: Approval): Approvals[Findings['kind']] {
  if (findings.kind === 'name') return Object.freeze({ ...approval, record: findings.record });
  if (findings.kind === 'route') {
    const { card, selected, path } = findings;
    const route = Object.freeze({ ...card.route, selected_interface: selected });
    return Object.freeze({
      ...card,
      ...approval,
      route,
      interface: selected,
      certificateSha256: path?.[0].sha256 ?? null,
    });
  }
  const [{ sha256, alternativeNames }] = findings.path;
  const namesOf = (form: 'dNSName' | 'uniformResourceIdentifier'): readonly string[] =>
    Object.freeze([...alternativeNames].flatMap((name) => name[form] ?? []));
  const names = Object.freeze({ dns: namesOf('dNSName'), uri: namesOf('uniformResourceIdentifier') });
  return Object.freeze({ ...approval, certificateSha256: sha256, names });
}
