export interface PemBlock {
  readonly label: string;
  readonly body: Buffer;
}

/** The blocks of a PEM file, whatever its line endings and indentation, and whatever text stands around them. */
export function readPem(pem: string | Uint8Array): PemBlock[] {
  const text = typeof pem === 'string' ? pem : new TextDecoder().decode(pem);
  return Array.from(text.matchAll(/-----BEGIN ([A-Z0-9 ]+)-----([A-Za-z0-9+/=\s]+)-----END \1-----/g), (match) => ({
    label: match[1] as string,
    body: Buffer.from(match[2] as string, 'base64'),
  }));
}

export function writePem({ label, body }: PemBlock): string {
  return `-----BEGIN ${label}-----\n${body.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`;
}
