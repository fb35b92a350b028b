import { readdirSync, readFileSync } from 'node:fs';
import { canonicalizeAgentCard } from '@a2a-js/sdk';
import { describe, expect, test } from 'vitest';
import { pinAgentCard } from '../../lib/discovery/card/index.js';
import { hasSharedData, sharedPath } from '../support/shared-data.js';
import { CARD_URL, loadSigned, passed, policyDocument, reasonOf, verify } from './support.js';

const names = (folder: string) =>
  hasSharedData ? readdirSync(sharedPath('cards', folder)).map((file) => file.replace(/\.json$/, '')) : [];
const read = (folder: string, name: string) => readFileSync(sharedPath('cards', folder, `${name}.json`));
const json = (folder: string, name: string) => JSON.parse(read(folder, name).toString());

/** Verifies under a route that approves what the card offers, so that its signature decides. */
async function check(folder: string, name: string, route: object = {}) {
  const { capabilities, skills, version } = json(folder, name);
  const keys = names('keys').map((file) => {
    const jwk = json('keys', file);
    return [jwk.kid, { jwk, jku: 'https://example.com/a2a-card-sign-v01/testkey_jwks.json', revoked: false }];
  });
  const document = policyDocument(Object.fromEntries(keys), {
    allowed_endpoint_origins: ['https://agent.example', 'https://example.com', 'https://other.example'],
    allowed_agent_versions: [version],
    allowed_skill_ids: skills.map((skill: any) => skill.id),
    allowed_extension_uris: capabilities.extensions?.map((extension: any) => extension.uri) ?? [],
    allowed_capabilities: {
      streaming: !!capabilities.streaming,
      push_notifications: false,
      extended_agent_card: false,
    },
    ...route,
  });
  return verify(read(folder, name), await loadSigned(document));
}

describe.skipIf(!hasSharedData)('cards from other signers', () => {
  const JS_REFUSALS: Record<string, string> = {
    'lone-surrogate.ES256': 'card_invalid_json',
    'v03-shape.ES256': 'card_endpoint_unsigned',
    // Serves schemes that it did not sign, in a form that every verifier takes as signed.
    'security.typed-input.toJSON.ES256': 'card_signature_invalid',
  };
  test.each(names('js-signed'))('signed by the JavaScript SDK: %s', async (name) => {
    const result = await check('js-signed', name);
    expect(reasonOf(result)).toBe(JS_REFUSALS[name] ?? 'PASS');
    if (result.outcome === 'PASS')
      expect(result.card).toEqual(JSON.parse(canonicalizeAgentCard(json('js-signed', name))));
  });

  /** The reason for the refusal, or the card that it was made from. */
  const ALTERED: Record<string, string> = {
    'anonymous-alternative-added': 'security',
    'bool-as-string': 'card_malformed',
    'control-name-changed': 'card_signature_invalid',
    'duplicate-key': 'card_invalid_json',
    'ecdsa-other-s': 'plain',
    'junk-signature-first': 'plain',
    'legacy-url': 'plain',
    'malformed-signature-first': 'plain',
    'number-beyond-double': 'numbers',
    'params-key-with-empty-value': 'numbers',
    'requirements-removed': 'security-no-scopes',
    'snake-twin': 'card_ambiguous',
    'typed-token-url': 'security.typed-input.as-served',
    'unknown-top-level': 'plain',
    'unprotected-header': 'plain',
    'v03-url-changed': 'card_endpoint_unsigned',
  };
  test.each(names('altered'))('altered after signing: %s', async (name) => {
    const result = await check('altered', name);
    const expected = ALTERED[name]!;
    if (expected.startsWith('card_')) return expect(reasonOf(result)).toBe(expected);
    expect(passed(result).card).toEqual(passed(await check('js-signed', `${expected}.ES256`)).card);
    expect(passed(result).authentication).toBe('unknown');
    expect(JSON.stringify(result)).not.toMatch(/ADDED|other\.example/);
  });

  test('a removed requirement fails against a pin', async () => {
    const pin = { required_authentication: [{ bearer: [], mtls: [] }] };
    passed(await check('js-signed', 'security-no-scopes.ES256', pin));
    expect(reasonOf(await check('altered', 'requirements-removed', pin))).toBe('card_authentication_differs');
  });

  test.each([
    ['plain', 'PASS'],
    ['security', 'PASS'],
    ['unicode', 'card_signed_by_old_python_sdk'],
    ['numbers', 'card_signed_by_old_python_sdk'],
  ])('signed by a2a-python 1.1: %s', async (name, expected) => {
    expect(reasonOf(await check('py-1.1-signed', `${name}.ES256`))).toBe(expected);
  });

  const RULES = ['spec', 'pruned', 'served'];
  test.each([
    ['S0-001', RULES],
    ['S0-002', RULES],
    ['S0-003', RULES],
    ['S0-004', RULES],
    ['go-golden.signed-by-python', RULES],
    ['S0-REJECT-005', []],
    ['S4-REJECT-005', []],
    ['S1-001', ['spec', 'served']],
    ['S1-002', ['pruned']],
    ['S1-008', ['served']],
    ['S3-T-011', ['spec', 'pruned']],
  ])('the vector %s is accepted under %j', async (name, accepting) => {
    for (const rule of RULES) {
      const result = await check('vectors', name, { allowed_payload_rules: [rule] });
      expect(result).toMatchObject(accepting.includes(rule) ? { outcome: 'PASS', rule } : { outcome: 'FAIL' });
    }
  });

  test('the unsigned endpoint of S3-T-011 is uncovered', async () => {
    const result = passed(await check('vectors', 'S3-T-011'));
    expect(result.uncovered).toEqual(['url', 'protocolVersion', 'preferredTransport']);
    expect(result.route.selected_interface.url).toBe('https://example.com/a2a/v1');
  });

  test.each(names('unsigned'))('published and unsigned: %s', async (name) => {
    const card = json('unsigned', name);
    expect(reasonOf(await check('unsigned', name))).toBe('card_unsigned');
    const pinned = pinAgentCard(read('unsigned', name), { cardUrl: CARD_URL });
    if (!card.url?.startsWith('https:')) return expect(reasonOf(pinned)).toBe('card_endpoint_invalid');
    if (pinned.outcome !== 'PASS') throw new Error(pinned.detail);
    const bindings = [card.preferredTransport ?? 'JSONRPC'];
    const result = passed(verify(read('unsigned', name), await loadSigned(pinned.policy), { bindings }));
    expect([result.card, result.route.selected_interface.url]).toEqual([card, new URL(card.url).href]);
  });
});
