import { type KeyObject, X509Certificate } from 'node:crypto';
import type { GeneralName, NameConstraints } from '@peculiar/asn1-x509';
import { AirlockError } from '../../json/error.js';
import { sha256 } from '../../json/index.js';
import { signatureAlgorithm } from './algorithms.js';
import { comparableName, decode, EXTENSION, Extensions, pointNames } from './asn1.js';
import { DerCursor, derBlocks, EXPLICIT_0, INTEGER, SEQUENCE } from './der.js';

/** PEM or DER, or a list of them. One PEM may hold several certificates. */
export type CertificateInput = string | Uint8Array | readonly (string | Uint8Array)[];

/** What path validation and revocation need of one certificate. */
export interface Certificate {
  readonly x509: X509Certificate;
  readonly sha256: string;
  readonly publicKey: KeyObject;
  /** A digest of subject and public key, which stays the same when a CA's certificate is reissued. */
  readonly identity: string;
  readonly subject: string;
  readonly issuer: string;
  readonly serial: Buffer;
  readonly notBefore: number;
  readonly notAfter: number;
  readonly stronglySigned: boolean;
  readonly unsupported: boolean;
  readonly isCa: boolean;
  readonly maxPathLength: number | undefined;
  readonly keyUsage: readonly string[] | undefined;
  readonly extendedKeyUsage: readonly string[] | undefined;
  readonly alternativeNames: readonly GeneralName[];
  readonly nameConstraints: NameConstraints | undefined;
  /** Names of the points that serve a complete CRL from the issuer itself. Undefined if it names no point at all. */
  readonly distributionPoints: readonly string[] | undefined;
}

const MAX_CERTIFICATE_BYTES = 64 * 1024;

// Policies need no processing while no certificate demands an explicit one, and one that might is unsupported.
const UNDERSTOOD = [
  EXTENSION.basicConstraints,
  EXTENSION.keyUsage,
  EXTENSION.extendedKeyUsage,
  EXTENSION.subjectAltName,
  EXTENSION.nameConstraints,
  EXTENSION.crlDistributionPoints,
  EXTENSION.certificatePolicies,
];

export function certificateBlocks(input: CertificateInput): Buffer[] {
  const items = typeof input === 'string' || input instanceof Uint8Array ? [input] : input;
  return items.flatMap((item) => {
    const blocks = derBlocks(item, 'CERTIFICATE');
    if (blocks.length === 0) throw new AirlockError('invalid_der', 'Expected a certificate in PEM or DER.');
    return blocks;
  });
}

function readValidity(der: Buffer): Pick<Certificate, 'notBefore' | 'notAfter'> {
  const cursor = new DerCursor(der);
  const end = cursor.enter(SEQUENCE, cursor.enter(SEQUENCE, der.length));
  if (cursor.peek(end) === EXPLICIT_0) cursor.take(EXPLICIT_0, end);
  // The serial number, the algorithm and the issuer.
  for (const tag of [INTEGER, SEQUENCE, SEQUENCE]) cursor.take(tag, end);
  const validityEnd = cursor.enter(SEQUENCE, end);
  return { notBefore: cursor.takeTime(validityEnd), notAfter: cursor.takeTime(validityEnd) };
}

/** Throws if the bytes are not one certificate. */
export function readCertificate(der: Buffer): Certificate {
  if (der.length > MAX_CERTIFICATE_BYTES) throw new AirlockError('invalid_der', 'A certificate is over 64 KiB.');
  const x509 = new X509Certificate(der);
  // Both parsers must have read the same certificate, and nothing besides.
  if (!x509.raw.equals(der)) throw new AirlockError('invalid_der', 'A certificate is not strict DER.');
  const { tbsCertificate: body } = decode('Certificate', der);
  const extensions = new Extensions(body.extensions);
  const basic = extensions.decode(EXTENSION.basicConstraints, 'BasicConstraints');
  const points = extensions.decode(EXTENSION.crlDistributionPoints, 'CRLDistributionPoints');
  const subject = comparableName(body.subject);
  const { publicKey } = x509;
  return {
    x509,
    sha256: sha256(der),
    publicKey,
    identity: sha256(Buffer.concat([publicKey.export({ type: 'spki', format: 'der' }), Buffer.from(subject)])),
    subject,
    issuer: comparableName(body.issuer),
    serial: Buffer.from(body.serialNumber),
    ...readValidity(der),
    stronglySigned: signatureAlgorithm(body.signature) !== undefined,
    unsupported: extensions.hasCriticalBesides(UNDERSTOOD) || !!extensions.bytes(EXTENSION.policyConstraints),
    isCa: basic?.cA ?? false,
    maxPathLength: basic?.pathLenConstraint,
    keyUsage: extensions.decode(EXTENSION.keyUsage, 'KeyUsage')?.toJSON(),
    extendedKeyUsage: extensions.decode(EXTENSION.extendedKeyUsage, 'ExtendedKeyUsage'),
    alternativeNames: extensions.decode(EXTENSION.subjectAltName, 'SubjectAlternativeName') ?? [],
    nameConstraints: extensions.decode(EXTENSION.nameConstraints, 'NameConstraints'),
    distributionPoints:
      points &&
      Array.from(points)
        .filter(({ reasons, cRLIssuer }) => reasons === undefined && cRLIssuer === undefined)
        .flatMap(({ distributionPoint }) => pointNames(distributionPoint)),
  };
}
