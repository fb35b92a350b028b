import type * as Schema from '@peculiar/asn1-schema';
import type * as X509 from '@peculiar/asn1-x509';
import { AirlockError } from '../../json/error.js';
import { requireLazily } from '../../json/package-root.js';

type Types = typeof X509;
type Decodable = { [Name in keyof Types]: Types[Name] extends new () => object ? Name : never }[keyof Types];

let library: { readonly types: Types; readonly schema: typeof Schema } | undefined;

/** Decodes one RFC 5280 structure. Throws on anything else, with a message that must not be shown. */
export function decode<Name extends Decodable>(name: Name, der: Uint8Array | ArrayBuffer): InstanceType<Types[Name]> {
  library ??= { types: requireLazily('@peculiar/asn1-x509'), schema: requireLazily('@peculiar/asn1-schema') };
  return library.schema.AsnConvert.parse(der, library.types[name] as new () => InstanceType<Types[Name]>);
}

export const EXTENSION = {
  keyUsage: '2.5.29.15',
  subjectAltName: '2.5.29.17',
  basicConstraints: '2.5.29.19',
  crlNumber: '2.5.29.20',
  deltaCrlIndicator: '2.5.29.27',
  issuingDistributionPoint: '2.5.29.28',
  nameConstraints: '2.5.29.30',
  crlDistributionPoints: '2.5.29.31',
  certificatePolicies: '2.5.29.32',
  authorityKeyIdentifier: '2.5.29.35',
  policyConstraints: '2.5.29.36',
  extendedKeyUsage: '2.5.29.37',
} as const;

export class Extensions {
  readonly #all: readonly X509.Extension[];

  constructor(all: readonly X509.Extension[] = []) {
    if (new Set(Array.from(all, ({ extnID }) => extnID)).size !== all.length) {
      throw new AirlockError('invalid_der', 'An extension appears twice.');
    }
    this.#all = all;
  }

  bytes(id: string): Buffer | undefined {
    const found = this.#all.find(({ extnID }) => extnID === id);
    return found && Buffer.from(found.extnValue.buffer);
  }

  decode<Name extends Decodable>(id: string, name: Name): InstanceType<Types[Name]> | undefined {
    const der = this.bytes(id);
    return der && decode(name, der);
  }

  hasCriticalBesides(known: readonly string[]): boolean {
    return this.#all.some(({ critical, extnID }) => critical && !known.includes(extnID));
  }
}

/** A distinguished name as RFC 5280 compares it: without string types, letter case or extra spaces. One RDN a line. */
export function comparableName(name: X509.Name): string {
  const comparable = ({ type, value }: X509.AttributeTypeAndValue): string =>
    `${type}=${value.toString().trim().replace(/\s+/g, ' ').toLowerCase()}`;
  return Array.from(name, (rdn) => `${JSON.stringify(Array.from(rdn, comparable).sort())}\n`).join('');
}

/** The names of a distribution point that can be compared: its URIs and directory names. */
export function pointNames(point: X509.DistributionPointName | undefined): string[] {
  return (point?.fullName ?? []).flatMap(
    (name) => name.uniformResourceIdentifier ?? (name.directoryName ? comparableName(name.directoryName) : []),
  );
}
