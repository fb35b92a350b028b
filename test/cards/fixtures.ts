// Free of the test runner, because the benchmark uses it too.
import type { KeyObject } from 'node:crypto';
import { type CardPolicy, loadCardPolicy } from '../../lib/discovery/card/index.js';
import { generateKeyPair, openSigner, signBlob } from '../../lib/evidence/index.js';
import { sha256 } from '../../lib/json/index.js';

export const CARD_URL = 'https://tides.example/.well-known/agent-card.json';
export const RPC = { url: 'https://tides.example/rpc', protocolBinding: 'JSONRPC', protocolVersion: '1.0' };
export const SKILL = { id: 'tides', name: 'Tide table', description: 'High and low water by port', tags: ['sea'] };

/** All three rules give this card the same payload. */
export const CARD = {
  name: 'Harbour agent',
  description: 'Reports tides',
  version: '2.1.0',
  supportedInterfaces: [RPC],
  capabilities: { streaming: true },
  defaultInputModes: ['text/plain'],
  defaultOutputModes: ['text/plain'],
  skills: [SKILL],
};

const BEARER = { httpAuthSecurityScheme: { scheme: 'Bearer' } };

/** Pruning erases its mutual TLS scheme and its whole requirement. */
export const GUARDED_CARD = {
  ...CARD,
  securitySchemes: { token: BEARER, certificate: { mtlsSecurityScheme: {} } },
  securityRequirements: [{ schemes: { token: {}, certificate: {} } }],
};
export const GUARDED_CARD_PRUNED = { ...CARD, securitySchemes: { token: BEARER } };
export const GUARDED_AUTHENTICATION = [{ token: [], certificate: [] }];

const { supportedInterfaces: _, ...withoutInterfaces } = CARD;
export const CARD_WITHOUT_INTERFACES = withoutInterfaces;
export const LEGACY_CARD = { ...withoutInterfaces, url: RPC.url, protocolVersion: '0.3.0' };

export const keyTerms = (key: KeyObject, fields: object = {}) => ({
  jwk: key.export({ format: 'jwk' }),
  jku: null,
  revoked: false,
  ...fields,
});

/** A policy that approves CARD, with none of the optional fields. */
export function policyDocument(keys: Record<string, object>, route: object = {}) {
  return {
    schema_version: 'aidefend.a2a-card-trust-policy.v1',
    policy_version: '7',
    not_after: '2100-01-01T00:00:00+00:00',
    allowed_algorithms: ['ES256', 'PS256', 'RS256', 'EdDSA'],
    keys_by_kid: keys,
    routes: {
      [CARD_URL]: {
        allowed_kids: Object.keys(keys),
        allowed_endpoint_origins: ['https://tides.example'],
        allowed_protocol_bindings: ['JSONRPC', 'HTTP+JSON'],
        allowed_protocol_versions: ['1.0', '0.3.0'],
        allowed_agent_versions: ['2.1.0'],
        allowed_skill_ids: ['tides'],
        allowed_extension_uris: [],
        allowed_capabilities: { streaming: true, push_notifications: false, extended_agent_card: false },
        max_card_bytes: 65536,
        ...route,
      },
    },
  };
}

export async function signPolicy(document: object) {
  const policy = Buffer.isBuffer(document) ? document : Buffer.from(JSON.stringify(document));
  const { privatePem, publicPem } = generateKeyPair();
  const bundle = await signBlob(policy, await openSigner(privatePem));
  return { policy, bundle, publicKey: publicPem, sha256: sha256(policy) };
}

export async function loadSigned(document: object): Promise<CardPolicy> {
  return loadCardPolicy(await signPolicy(document));
}
