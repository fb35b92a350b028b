import { createHash, createHmac } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CREDENTIAL_KINDS, REDACTION_KINDS, Sanitizer } from '../../lib/boundary/sanitizer.js';

const KEY = 'a key for the tests only';
const sanitizer = new Sanitizer({ key: KEY });
const withoutCodes = (text: string) => text.replace(/\{redacted (\w+) [0-9a-f]{12}\}/g, '<$1>');
const redact = (text: string) => withoutCodes(sanitizer.text(text, 'acme').text);
const redactJson = (value: any) => JSON.parse(withoutCodes(sanitizer.json(value, 'acme').text));

// Made up, and put together here so that no secret scanner takes this file for a leak.
const BODY = 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8';
const armour = (edge: string) => `-----${edge} EC PRIVATE KEY-----`;

const IDENTIFIERS: Record<string, string[]> = {
  card: [
    '4111111111111111',
    '4111 1111 1111 1111',
    '5555-5555-5555-4444',
    '3782 822463 10005',
    '378282246310005',
    '2223003122003222',
    '4111\u00a01111\u00a01111\u00a01111',
  ],
  email: ['ann@example.com', "Ann.O'Neil+fares@mail.example.co.uk", 'josé@bücher.example', '4155552671@sms.example'],
  iban: ['DE89370400440532013000', 'GB82 WEST 1234 5698 7654 32', 'fr14 2004 1010 0505 0001 3m02 606'],
  api_key: [
    `ghp_${BODY}`,
    `github_pat_${BODY}`,
    `sk-${BODY}`,
    `sk-ant-api03-${BODY}`,
    `sk_live_${BODY}`,
    `xoxb-415-555-2671-${BODY}`,
    `AKIA${'Q7'.repeat(8)}`,
    `AIza${BODY}`,
    `SG.${BODY.slice(0, 22)}.${BODY}`,
  ],
  bearer_token: [`eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.${BODY}`],
  private_key: [`${armour('BEGIN')}\n${BODY}\n${BODY}\nAw==\n${armour('END')}`],
  national_id: [
    '123-45-6789',
    'AB123456C',
    'AB 12 34 56 C',
    '12345678Z',
    'X1234567L',
    '529.982.247-25',
    '11010519491231002X',
    'RSSMRA85T10A562S',
  ],
  phone: [
    '+1 415 555 2671',
    '+14155552671',
    '+44 (0)20 7946 0958',
    '(415) 555-2671',
    '415-555-2671',
    '415.555.2671',
    '1-800-555-0199',
    '020 7946 0958',
    '06 12 34 56 78',
    '+49 30 901820',
  ],
};
const EACH = Object.entries(IDENTIFIERS).flatMap(([kind, values]) => values.map((value) => [kind, value] as const));

describe('an identifier with a shape of its own', () => {
  test.each(EACH)('%s %j is replaced wherever it stands', (kind, value) => {
    for (const [before, after] of [
      ['', ''],
      ['line\n', '\nline'],
      ['Use ', '.'],
      ['"', '",'],
      ['见', '。'],
      ['a\\n', '\\n'],
    ]) {
      expect(redact(before + value + after)).toBe(`${before}<${kind}>${after}`);
    }
    for (let padding = 1; padding < 140; padding++) {
      expect(redact(`${' '.repeat(padding)}${value} `).trim()).toBe(`<${kind}>`);
    }
  });

  test.each(EACH)('%s %j cannot hide behind an invisible character', (kind, value) => {
    expect(redact([...value].join('\u200b'))).toBe(`<${kind}>`);
  });

  test.each(EACH)('%s %j stays when its kind is switched off', (kind, value) => {
    const kinds = REDACTION_KINDS.filter((other) => other !== kind);
    expect(new Sanitizer({ kinds }).text(value, 'acme').redactions).not.toContain(kind);
    expect(new Sanitizer({ kinds: [] }).text(value, 'acme')).toEqual({ text: value, redactions: [], changed: false });
  });
});

test.each([
  ['Authorization: Bearer mF_9.B5f-4.1JqM', 'Authorization: Bearer <bearer_token>'],
  ['use bearer abc123def456.', 'use bearer <bearer_token>.'],
  ['Authorization: Basic YW5uOnNlc2FtZQ==', 'Authorization: Basic <bearer_token>'],
  [`?access_token=${BODY}&page=2`, '?access_token=<bearer_token>&page=2'],
  ['api_key=abc123def456', 'api_key=<api_key>'],
  [`Your API key is ${BODY}.`, 'Your API key is <api_key>.'],
  [`AWS_SECRET_ACCESS_KEY = ab/${BODY}+x`, 'AWS_SECRET_ACCESS_KEY = <api_key>'],
  ['{"password": "correct horse"}', '{"password": "<password>"}'],
  ['**Password:** hunter22.', '**Password:** <password>.'],
  ['postgres://app:s3cret@db.example/main', 'postgres://app:<password>@db.example/main'],
  [`${armour('BEGIN')}\n${BODY}\nand so on`, '<private_key>\nand so on'],
  ['https://example.com:8443?to=ann@example.com', 'https://example.com:8443?to=<email>'],
  ['Passport no. X1234567', 'Passport no. <passport>'],
  ['The passport of Ann Lee is C01X00T47.', 'The passport of Ann Lee is <passport>.'],
  ['passport number: 123456789', 'passport number: <passport>'],
  ['SSN 123456789', 'SSN <national_id>'],
  ['ID: 123-45-6789', 'ID: <national_id>'],
  ['Aadhaar: 2345 6789 0123', 'Aadhaar: <national_id>'],
  ['Tel. 030 901820', 'Tel. <phone>'],
  ['Call me on 555 0199 today', 'Call me on <phone> today'],
  ['+1 415 555 2671 24 hours a day', '<phone> 24 hours a day'],
  ['+44 20 7946 0958 10:30', '<phone> 10:30'],
  ['4111 1111 1111 1111 12/27', '<card> 12/27'],
  ['qty 2 4111111111111111 5555555555554444', 'qty 2 <card> <card>'],
  ['card 4222222222222', 'card <card>'],
  ['DE89 3704 0044 0532 0130 00 BIC COBADEFF', '<iban> BIC COBADEFF'],
])('%j becomes %j', (text, expected) => {
  expect(redact(text)).toBe(expected);
});

test.each([
  'react@18.2.0 and @types/node@20.1.0-rc.next and logo@2x.png',
  'git@git.example:team/repo.git',
  'PO1234567',
  'tool@v1.2.3-beta.rc and order id 123-45-6789',
  'api_reference and api_reference_documentation_page',
  'Bearer bonds, bearer instruments, a basic understanding',
  'Authorization: Bearer YOUR_API_TOKEN',
  'sk-learn-compatible-estimators and npm_config_registry_url',
  'order 4111111111111111, invoice no. 415-555-2671, ref 123-45-6789',
  '4111111111111112',
  '0.4111111111111111 and 4111111111111111.5',
  'DE89370400440532013001',
  '2024-05-25 08:30:00+05:30, 25.05.2024, 2024-05-25T08:30:00.123+0530',
  'call 2024-05-25, mobile 120.0.6099.109, passport expires 2031-04-02',
  '192.168.100.200 and 10.0.19045.3803',
  '+37.774929, -122.419416, +1234567.89, +12 345 678, 1.0.0+20130313144700',
  '550e8400-e29b-41d4-a716-446655440000',
  'ISBN 978-0-306-40615-7',
  '100 200 3000 4000',
  `password: required, password=\${DB_PASSWORD}, input("Password: "), "password": "********"`,
  `next_page_token=${BODY}`,
  'The secret: patience.',
  `A key starts with ${armour('BEGIN')} and ends with ${armour('END')}.`,
  'https://example.com:8443/a@b',
])('%j survives', (text) => {
  expect(sanitizer.text(text, 'acme')).toEqual({ text, redactions: [], changed: false });
});

test('timestamps and 64-bit ids survive, as numbers and as text', () => {
  const timestamps = [1n, 1000n, 1_000_000n].map((unit) =>
    fc.bigInt(946_684_800_000n * unit, 2_100_000_000_000n * unit),
  );
  fc.assert(
    fc.property(fc.oneof(...timestamps, fc.bigInt(10n ** 18n, 2n ** 64n)), (number) => {
      const { text } = sanitizer.json({ at: number, log: `seen ${number} twice` }, 'acme');
      expect(text).toBe(`{"at":${number},"log":"seen ${number} twice"}`);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a key says what its value is', () => {
  expect(
    redactJson({
      cardNumber: 4111111111111111,
      orderId: '4111111111111111',
      count: 4111111111111111,
      phones: ['4155552671', 4155552671],
      fax2: '4155552671',
      passport: { number: 'X1234567', issued: '2021-04-02', office: 'AB12345' },
      national_id: '850101 1234',
      password: 'sesame',
      client_secret: BODY,
      nextPageToken: BODY,
      mobile: 1200000,
      has_password: 'true',
      PWD: '/home/user1/app',
    }),
  ).toEqual({
    cardNumber: '<card>',
    orderId: '4111111111111111',
    count: 4111111111111111,
    phones: ['<phone>', '<phone>'],
    passport: { number: '<passport>', issued: '2021-04-02', office: 'AB12345' },
    national_id: '<national_id>',
    password: '<password>',
    client_secret: '<api_key>',
    nextPageToken: BODY,
    mobile: 1200000,
    fax2: '<phone>',
    has_password: 'true',
    PWD: '/home/user1/app',
  });
});

test('credentials alone leave an address to write to', () => {
  const result = new Sanitizer({ kinds: CREDENTIAL_KINDS }).text(`ann@example.com ghp_${BODY}`, 'acme');
  expect(withoutCodes(result.text)).toBe('ann@example.com <api_key>');
  expect(result.redactions).toEqual(['api_key']);
});

describe('a pseudonym', () => {
  const of = (text: string, tenant = 'acme', from = sanitizer) => from.text(text, tenant).text;

  test("is an HMAC under the tenant's own key", () => {
    const tenantKey = createHmac('sha256', createHash('sha256').update(KEY).digest()).update('acme').digest();
    const code = createHmac('sha256', tenantKey).update('email:ann@example.com').digest('hex').slice(0, 12);
    expect(of('ann@example.com')).toBe(`{redacted email ${code}}`);
  });

  test('is the same however the value is written', () => {
    expect(of('Ann@Example.com')).toBe(of('ann@example.com'));
    expect(of('4111-1111-1111-1111')).toBe(of('4111111111111111'));
  });

  test('differs by value, tenant and key', () => {
    const text = 'ann@example.com';
    const all = [
      of(text),
      of(`j${text}`),
      of(text, 'other'),
      of(text, 'acme', new Sanitizer()),
      of(text, 'acme', new Sanitizer()),
    ];
    expect(new Set(all).size).toBe(all.length);
  });
});

test.each([{ key: 'short' }, { key: 7 }, { kinds: ['emails'] }, { kinds: 'email' }, { kind: [] }])(
  'the settings %j are refused',
  (options) => {
    expect(() => new Sanitizer(options as any)).toThrow(expect.objectContaining({ code: 'invalid_option' }));
  },
);
