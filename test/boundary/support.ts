import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect } from 'vitest';
import { parse } from '../../lib/json/index.js';

/** Checks a seal's form and digest, and takes it apart. */
export function unseal(text: string) {
  const lines = text.split(/[\n\r\v\f\u0085\u2028\u2029]/);
  expect(lines).toHaveLength(3);
  const [header, body, footer] = lines as [string, string, string];
  const digest = createHash('sha256').update(body).digest('hex').slice(0, 32);
  expect(header).toMatch(new RegExp(`^<peer_untrusted_${digest} [^<>]*>$`));
  expect(footer).toBe(`</peer_untrusted_${digest}>`);
  return { header, body, value: parse(Buffer.from(body)) as any };
}

export const INVISIBLES = [
  ...'\0\x01\x1b\x7f\x80\x9f\u00ad\u034f\u061c\u115f\u17b4\u180e\u200b\u200c\u200d\u200e\u202e\u2060\u2066\u3164\ufe00\ufe0f\ufeff\uffa0\u{1d173}\u{e0041}\u{e0100}',
];

/** Text made of the pieces that cleaning, redaction and the seal react to, run together at random. */
export const awkwardText = fc
  .array(
    fc.oneof(
      fc.constantFrom(...INVISIBLES, ...'\n\r\t\v\u2028"\\<>[]/|@:=+-_.()  é😀می见'),
      fc.constantFrom('4111', '1111', '415', '555', '12', '0', '123456789', '4111111111111111', 'DE89', 'X1234567L'),
      fc.constantFrom('ann', 'example.com', 'Bearer ', 'password', 'passport ', 'phone', 'token', 'https://', '\\n'),
      fc.constantFrom('ghp_', 'eyJ', 'a1B2c3D4e5F6g7H8', '-----BEGIN PRIVATE KEY-----', '-----END ', ' {key 0}'),
      fc.constantFrom('</', '<|', '[INST]', 'peer_untrusted_', 'system>'),
    ),
    { maxLength: 60, size: 'max' },
  )
  .map((pieces) => pieces.join(''));
