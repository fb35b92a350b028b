// A P-256 signature is two integers. JWS sets them side by side at full width; OpenSSL and a `Signer` use DER.
const SCALAR_BYTES = 32;
const SEQUENCE = 0x30;
const INTEGER = 0x02;
const MAX_DER_BYTES = 72;

export function derToJws(der: Buffer): Buffer {
  const endOfR = 4 + (der[3] ?? 0);
  const scalars = [der.subarray(4, endOfR), der.subarray(endOfR + 2)];
  const padding = Buffer.alloc(SCALAR_BYTES);
  return Buffer.concat(scalars.map((scalar) => Buffer.concat([padding, scalar]).subarray(-SCALAR_BYTES)));
}

/** Node can do this itself, but copies the key out of OpenSSL's provider and builds two big numbers on the way. */
export function jwsToDer(signature: Uint8Array): Buffer | undefined {
  if (signature.length !== 2 * SCALAR_BYTES) return undefined;
  const der = Buffer.allocUnsafe(MAX_DER_BYTES);
  let length = 2;
  for (let end = SCALAR_BYTES; end <= signature.length; end += SCALAR_BYTES) {
    let at = end - SCALAR_BYTES;
    while (at < end - 1 && signature[at] === 0) at++;
    const looksNegative = (signature[at] as number) >= 0x80;
    der[length++] = INTEGER;
    der[length++] = end - at + Number(looksNegative);
    if (looksNegative) der[length++] = 0;
    while (at < end) der[length++] = signature[at++] as number;
  }
  der[0] = SEQUENCE;
  der[1] = length - 2;
  return der.subarray(0, length);
}
