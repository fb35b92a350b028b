import type { IssuingDistributionPoint } from '@peculiar/asn1-x509';
import { type SignatureAlgorithm, signatureAlgorithm } from './algorithms.js';
import { comparableName, decode, EXTENSION, Extensions } from './asn1.js';
import { BIT_STRING, DerCursor, EXPLICIT_0, INTEGER, isTimeTag, SEQUENCE } from './der.js';

/** All of a CRL but the meaning of its entries, which are too many for a general ASN.1 library. */
export interface CrlHeader {
  readonly signed: Buffer;
  readonly signature: Buffer;
  readonly algorithm: SignatureAlgorithm | undefined;
  readonly issuer: string;
  readonly thisUpdate: number;
  readonly nextUpdate: number | undefined;
  readonly entries: Buffer;
  readonly number: bigint | undefined;
  readonly scope: IssuingDistributionPoint | undefined;
  readonly isDelta: boolean;
  readonly unknownCritical: boolean;
}

const VERSION_2 = Buffer.from([INTEGER, 1, 1]);
const NO_ENTRIES = Buffer.from([SEQUENCE, 0]);
const MAX_HEADER_BYTES = 64 * 1024;
// RFC 5280 allows 20 bytes, and DER may add one for the sign.
const MAX_NUMBER_BYTES = 21;
const UNDERSTOOD = [EXTENSION.crlNumber, EXTENSION.issuingDistributionPoint, EXTENSION.authorityKeyIdentifier];

function readNumber(der: Buffer): bigint {
  const cursor = new DerCursor(der);
  const end = cursor.enterInteger(der.length);
  if (end !== der.length || end - cursor.at > MAX_NUMBER_BYTES || der.readInt8(cursor.at) < 0) cursor.fail();
  return BigInt(`0x${der.toString('hex', cursor.at)}`);
}

function splitEnvelope(der: Buffer): { signed: Buffer; algorithm: Buffer; signature: Buffer } {
  const cursor = new DerCursor(der);
  const end = cursor.enter(SEQUENCE, der.length);
  const signed = cursor.take(SEQUENCE, end);
  const algorithm = cursor.take(SEQUENCE, end);
  if (cursor.enter(BIT_STRING, end) !== der.length || der[cursor.at] !== 0) cursor.fail();
  return { signed, algorithm, signature: der.subarray(cursor.at + 1) };
}

/** Throws if the bytes are not one CRL. */
export function readCrlHeader(der: Buffer): CrlHeader {
  const { signed, algorithm, signature } = splitEnvelope(der);
  const cursor = new DerCursor(signed);
  const end = cursor.enter(SEQUENCE, signed.length);
  if (cursor.peek(end) === INTEGER && !cursor.take(INTEGER, end).equals(VERSION_2)) cursor.fail();
  if (!cursor.take(SEQUENCE, end).equals(algorithm)) cursor.fail();
  const issuer = cursor.take(SEQUENCE, end);
  const thisUpdate = cursor.takeTime(end);
  const nextUpdate = isTimeTag(cursor.peek(end)) ? cursor.takeTime(end) : undefined;
  const entries = cursor.peek(end) === SEQUENCE ? cursor.take(SEQUENCE, end) : NO_ENTRIES;
  const extensionBytes = cursor.at < end ? cursor.take(SEQUENCE, cursor.enter(EXPLICIT_0, end)) : undefined;
  cursor.expectEnd(end);
  if (der.length - entries.length > MAX_HEADER_BYTES) cursor.fail();

  const extensions = new Extensions(extensionBytes && decode('Extensions', extensionBytes));
  const number = extensions.bytes(EXTENSION.crlNumber);
  return {
    signed,
    signature,
    algorithm: signatureAlgorithm(decode('AlgorithmIdentifier', algorithm)),
    issuer: comparableName(decode('Name', issuer)),
    thisUpdate,
    nextUpdate,
    entries,
    number: number && readNumber(number),
    scope: extensions.decode(EXTENSION.issuingDistributionPoint, 'IssuingDistributionPoint'),
    isDelta: extensions.bytes(EXTENSION.deltaCrlIndicator) !== undefined,
    unknownCritical: extensions.hasCriticalBesides(UNDERSTOOD),
  };
}
