import { describe, expect, test } from 'vitest';
import { ServedCard } from '../../lib/discovery/card/served-card.js';
import {
  bytesOf,
  CARD,
  GUARDED_AUTHENTICATION,
  GUARDED_CARD,
  GUARDED_CARD_PRUNED,
  jws,
  passed,
  policyWith,
  RPC,
  reasonOf,
  SKILL,
  served,
  verify,
} from './support.js';

const policy = await policyWith();

describe('the three rules', () => {
  const { description: _, ...pruned } = CARD;
  const spec = { ...CARD, description: '', iconUrl: '' };
  const card = { ...spec, supportedInterfaces: [{ ...RPC, tenant: '' }], provider: null, 'x-note': 'hello' };
  const specOmits = ['supportedInterfaces[0].tenant', 'provider', '#10'];
  const cases = [
    ['served', card, []],
    ['spec', spec, specOmits],
    ['pruned', pruned, ['description', specOmits[0], 'iconUrl', ...specOmits.slice(1)]],
  ] as const;

  test.each(cases)('%s returns its own payload and lists the rest', (rule, payload, uncovered) => {
    const result = passed(verify(served(card, payload), policy));
    expect([result.rule, result.card, result.uncovered]).toEqual([rule, payload, uncovered]);
  });

  test.each(cases)('a route narrowed to %s refuses the other two', async (rule) => {
    const narrow = await policyWith({ allowed_payload_rules: [rule] });
    for (const [other, payload] of cases) {
      expect(reasonOf(verify(served(card, payload), narrow))).toBe(other === rule ? 'PASS' : 'card_rule_not_allowed');
    }
  });

  test('of several signatures, the one that covers most is reported', () => {
    const bytes = bytesOf({ ...card, signatures: [jws(pruned), jws(spec), jws(card)] });
    expect(passed(verify(bytes, policy)).rule).toBe('served');
  });

  test('`spec` keeps required and explicitly set fields, and restores a required default', () => {
    const fragment = {
      name: 'n',
      capabilities: { streaming: false, extensions: [{ uri: 'u', required: false, params: { a: null, b: [''] } }] },
      securityRequirements: [],
      skills: [{ id: 's', examples: [] }],
    };
    expect(JSON.parse(new ServedCard(bytesOf(fragment)).payload('spec').toString())).toEqual({
      name: 'n',
      description: '',
      version: '',
      supportedInterfaces: [],
      defaultInputModes: [],
      defaultOutputModes: [],
      capabilities: { streaming: false, extensions: [{ uri: 'u', params: { a: null, b: [''] } }] },
      skills: [{ id: 's', name: '', description: '', tags: [] }],
    });
  });

  test('a position counts `signatures` among the keys', () => {
    const bytes = bytesOf({ signatures: [jws(CARD)], added: 1, ...CARD });
    expect(passed(verify(bytes, policy)).uncovered).toEqual(['#1']);
  });

  test.each(['pruned', 'served'])('under %s, numbers come back as they were signed or not at all', async (rule) => {
    const signed = {
      ...CARD,
      capabilities: { streaming: true, extensions: [{ uri: 'u', params: { n: [0, 2 ** 53] } }] },
    };
    const narrow = await policyWith({ allowed_extension_uris: ['u'], allowed_payload_rules: [rule] });
    const rewritten = (from: string, to: string) =>
      verify(Buffer.from(served(signed).toString().replace(from, to)), narrow);
    expect(passed(rewritten('[0,', '[-0.0,')).card).toHaveProperty('capabilities.extensions.0.params.n.0', 0);
    expect(reasonOf(rewritten('9007199254740992', '9007199254740993'))).toBe('card_invalid_json');
  });

  test('snake_case alone is read as ProtoJSON reads it', () => {
    const { defaultInputModes, ...rest } = CARD;
    const result = passed(verify(served({ ...rest, default_input_modes: defaultInputModes }, CARD), policy));
    expect([result.card, result.uncovered]).toEqual([CARD, []]);
  });
});

describe('what can be added to a pruned card', () => {
  test('keys with empty values are left out, and their paths hold no peer text', async () => {
    const withParams = (params: object) => ({
      ...CARD,
      capabilities: { streaming: true, extensions: [{ uri: 'urn:x', params }] },
    });
    const signed = withParams({ depth: 0, ['__proto__']: { a: 1 } });
    const altered = {
      ...withParams({ depth: 0, ['__proto__']: { a: 1, SECRET: '' }, 'SECRET too': [{ SECRET: null }] }),
      securitySchemes: { SECRET: {} },
      skills: [{ ...SKILL, SECRET: 'SECRET' }],
    };
    const result = passed(verify(served(altered, signed), await policyWith({ allowed_extension_uris: ['urn:x'] })));
    expect(result.card).toEqual(signed);
    expect(result.uncovered).toHaveLength(4);
    expect(JSON.stringify([result.uncovered, result.text])).not.toMatch(/SECRET|proto/);
  });

  test.each([
    ['card_ambiguous', { supported_interfaces: [{ ...RPC, url: 'https://other.example/' }] }],
    ['card_ambiguous', { securitySchemes: { SECRET: { apiKeySecurityScheme: {}, mtlsSecurityScheme: {} } } }],
    ['card_malformed', { capabilities: { streaming: 'false' } }],
    ['card_malformed', { name: ['Harbour agent'] }],
    ['card_malformed', { defaultInputModes: ['text/plain', null] }],
    ['card_malformed', { securitySchemes: { SECRET: 'SECRET' } }],
  ])('%s (%#)', (reason, change) => {
    const result = verify(served({ ...CARD, ...change }, CARD), policy);
    expect(reasonOf(result)).toBe(reason);
    expect(JSON.stringify(result)).not.toContain('SECRET');
  });

  test("schemes in the JavaScript SDK's internal form are unsigned, and left out", () => {
    const scheme = { $case: 'openIdConnectSecurityScheme', value: { openIdConnectUrl: 'https://other.example/' } };
    const result = passed(verify(served({ ...CARD, securitySchemes: { oidc: { scheme } } }, CARD), policy));
    expect([result.card, result.uncovered]).toEqual([CARD, ['securitySchemes']]);
  });
});

describe('authentication', async () => {
  const pinned = await policyWith({ required_authentication: GUARDED_AUTHENTICATION });
  const anonymous = { ...GUARDED_CARD, securityRequirements: [{}, ...GUARDED_CARD.securityRequirements] };

  test('is read from a signature that covers it', () => {
    expect(verify(served(GUARDED_CARD), policy)).toMatchObject({
      rule: 'spec',
      authentication: GUARDED_AUTHENTICATION,
    });
    expect(passed(verify(served({ ...CARD, iconUrl: '' }), policy)).authentication).toEqual([]);
  });

  test('comes from the pin for a pruned card, in whatever order it is written', async () => {
    const bytes = served(GUARDED_CARD, GUARDED_CARD_PRUNED);
    expect(passed(verify(bytes, policy)).authentication).toBe('unknown');
    expect(passed(verify(bytes, pinned)).authentication).toEqual(GUARDED_AUTHENTICATION);
    passed(verify(bytes, await policyWith({ required_authentication: [{ certificate: [], token: [] }] })));
  });

  test.each([
    ['removed', { ...GUARDED_CARD, securityRequirements: undefined }],
    ['removed with its scheme', GUARDED_CARD_PRUNED],
    ['made optional', anonymous],
  ])('a requirement %s is unknown, or fails against a pin', (_, altered) => {
    const bytes = served(altered, GUARDED_CARD_PRUNED);
    expect(passed(verify(bytes, policy)).authentication).toBe('unknown');
    expect(reasonOf(verify(bytes, pinned))).toBe('card_authentication_differs');
  });

  test('a requirement added in snake_case fails against a pin too', async () => {
    const bytes = served({ ...CARD, security_requirements: [{ schemes: { token: {} } }] }, CARD);
    expect(reasonOf(verify(bytes, await policyWith({ required_authentication: [] })))).toBe(
      'card_authentication_differs',
    );
  });

  test('a pruned payload served as it stands is not taken for a full one', async () => {
    const specOnly = await policyWith({ allowed_payload_rules: ['spec'] });
    expect(verify(served(GUARDED_CARD_PRUNED), specOnly)).toMatchObject({ rule: 'spec', authentication: 'unknown' });
  });

  test('an unsigned 0.3 requirement beside a `spec` signature is unknown, not none', () => {
    const card = { ...CARD, iconUrl: '' };
    const bytes = served({ ...card, security: [{ token: [] }] }, card);
    expect(verify(bytes, policy)).toMatchObject({ rule: 'spec', authentication: 'unknown', uncovered: ['security'] });
  });
});
