import type { GeneralName, GeneralSubtree, NameConstraints } from '@peculiar/asn1-x509';
import { Networks } from '../fetch/address.js';
import { type CheckDenial, deny } from '../reasons.js';
import { comparableName } from './asn1.js';
import type { Certificate } from './certificate.js';

type Form = keyof GeneralName;
interface TypedName {
  readonly form: Form;
  readonly text: string;
}

const EMAIL_IN_SUBJECT = '"1.2.840.113549.1.9.1=';

function hostWithin(host: string, base: string): boolean {
  return base.startsWith('.') ? host.endsWith(base) : host === base;
}

const WITHIN: Partial<Record<Form, (name: string, base: string) => boolean>> = {
  dNSName: (name, base) => base === '' || hostWithin(name, base) || name.endsWith(`.${base}`),
  rfc822Name: (name, base) => (base.includes('@') ? name === base : hostWithin(name.replace(/^.*@/s, ''), base)),
  uniformResourceIdentifier: hostWithin,
  iPAddress: (name, base) => new Networks([base]).has(name),
  directoryName: (name, base) => name.startsWith(base),
};

function typed(name: GeneralName): TypedName {
  const [form, value] = Object.entries(name).find(([, member]) => member !== undefined) as [Form, unknown];
  if (name.directoryName) return { form, text: comparableName(name.directoryName) };
  return { form, text: typeof value === 'string' ? value.toLowerCase().replace(/\.$/, '') : '' };
}

function constrainedNames(certificate: Certificate): TypedName[] {
  const names = Array.from(certificate.alternativeNames, typed);
  return certificate.subject === '' ? names : [...names, { form: 'directoryName', text: certificate.subject }];
}

function basesOf(subtrees: readonly GeneralSubtree[] | undefined, form: Form): string[] {
  return Array.from(subtrees ?? [], ({ base }) => typed(base)).flatMap((base) => (base.form === form ? base.text : []));
}

/** Whether a wildcard name stands for this excluded host among others. */
function wildcardCovers({ form, text }: TypedName, base: string): boolean {
  return form === 'dNSName' && text.startsWith('*.') && base.replace(/^[^.]*/, '*') === text;
}

function uriHost(uri: string): string {
  return URL.canParse(uri) ? new URL(uri).hostname.replace(/\.$/, '') : '';
}

/** RFC 5280 section 4.2.1.10. A constrained name that cannot be compared is refused. */
export function checkNameConstraints(certificate: Certificate, constraints: NameConstraints): CheckDenial | undefined {
  const { permittedSubtrees, excludedSubtrees } = constraints;
  const constrainsEmail = [permittedSubtrees, excludedSubtrees].some((tree) => basesOf(tree, 'rfc822Name').length > 0);
  if (constrainsEmail && certificate.subject.includes(EMAIL_IN_SUBJECT)) return deny('certificate_unsupported');
  for (const name of constrainedNames(certificate)) {
    const permitted = basesOf(permittedSubtrees, name.form);
    const excluded = basesOf(excludedSubtrees, name.form);
    if (permitted.length + excluded.length === 0) continue;
    const within = WITHIN[name.form];
    const text = name.form === 'uniformResourceIdentifier' ? uriHost(name.text) : name.text;
    if (within === undefined || text === '') return deny('certificate_unsupported');
    const isPermitted = permitted.length === 0 || permitted.some((base) => within(text, base));
    const isExcluded = excluded.some((base) => within(text, base) || wildcardCovers(name, base));
    if (!isPermitted || isExcluded) return deny('certificate_name_constrained');
  }
  return undefined;
}
