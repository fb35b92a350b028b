// An agent, its registry and its CA, all served by one HTTPS server on loopback.
import { constants, generateKeyPairSync, type KeyObject, sign } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server, type ServerOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { Database } from '../../lib/database/database.js';
import { Discovery, type DiscoveryOptions, signAgentCard } from '../../lib/discovery/index.js';
import { generateKeyPair, Keyring, openSigner, signBlob } from '../../lib/evidence/index.js';
import { sha256 } from '../../lib/json/index.js';
import { CARD, CARD_URL, keyTerms, policyDocument } from '../cards/fixtures.js';
import { type Authority, derOf, type Issued, type Pki } from '../support/pki.js';

export const bytesOf = (value: unknown): Buffer =>
  Buffer.isBuffer(value) ? value : Buffer.from(JSON.stringify(value));
export const reasonOf = (result: { outcome: string; reason?: string }): string => result.reason ?? result.outcome;
export const secondsFromNow = (seconds: number): string => new Date(Date.now() + seconds * 1000).toISOString();
export const pemOf = (key: KeyObject): string => key.export({ type: 'spki', format: 'pem' }) as string;

const newSigner = () => openSigner(generateKeyPair().privatePem);
export const policySigner = await newSigner();
export const decisionSigner = await newSigner();
export const recordSigner = await newSigner();
export const registryKey = generateKeyPairSync('rsa', { modulusLength: 2048 });
export const replayKeys = {
  discovery: new Keyring([decisionSigner.publicKey]),
  policy: new Keyring([policySigner.publicKey]),
};
const cardKey = generateKeyPairSync('ec', { namedCurve: 'P-256' });

export async function signed(document: object) {
  const policy = bytesOf(document);
  return { policy, bundle: await signBlob(policy, policySigner), publicKey: replayKeys.policy, sha256: sha256(policy) };
}

export const NAME = 'tides.example';
export const ALLOWED = { capabilities: ['tides.read', 'tides.write'], data_scopes: ['public'] };
export const MANIFEST = {
  schema_version: 'manifest.v1',
  agent_id: 'tides',
  manifest_version: '4',
  capabilities: ['tides.read'],
  tool_scopes: [],
  data_scopes: ['public'],
  network_destinations: [],
};
export const MANIFEST_POLICY = {
  schema_version: 'aidefend.discovery-policy.v1',
  policy_version: '9',
  registry_id: 'harbours',
  maximum_record_seconds: 3600,
  maximum_record_bytes: 4096,
  maximum_manifest_bytes: 4096,
  required_manifest_schema: 'manifest.v1',
  verifier_image_digest: `gateway@sha256:${'0'.repeat(64)}`,
};

export const nameRecord = (fields: object = {}) => ({
  ans_name: NAME,
  agent_id: 'tides',
  endpoint: 'https://tides.example/rpc',
  protocol_version: '1.0',
  capability_manifest_sha256: sha256(bytesOf(MANIFEST)),
  ttl_seconds: 600,
  issued_at: secondsFromNow(-60),
  expires_at: secondsFromNow(1800),
  ...fields,
});

export function envelope(
  record: object | string,
  { key = registryKey.privateKey, saltLength = constants.RSA_PSS_SALTLEN_MAX_SIGN as number } = {},
) {
  const data = typeof record === 'string' ? record : JSON.stringify(record);
  const signature = sign('sha256', Buffer.from(data), { key, padding: constants.RSA_PKCS1_PSS_PADDING, saltLength });
  return { data, signature_b64: signature.toString('base64'), key_id: 'ans-1' };
}

export const discoveryRecord = (fields: object = {}, manifest: object = MANIFEST) => ({
  schema_version: 'aidefend.discovery-record.v1',
  record_id: 'r-1',
  record_version: 5,
  registry_id: 'harbours',
  agent_id: 'tides',
  endpoint: 'https://tides.example/rpc',
  capability_manifest_sha256: sha256(bytesOf(manifest)),
  capability_manifest_version: '4',
  policy_version: '9',
  issued_at: secondsFromNow(-60),
  expires_at: secondsFromNow(1800),
  signing_key_id: 'records-1',
  ...fields,
});

export type Handler = (request: IncomingMessage, response: ServerResponse) => void;

export class Site {
  readonly pages = new Map<string, object | Handler>();
  readonly requests: string[] = [];
  readonly server: Server;
  connections = 0;
  origin = '';

  constructor(options: ServerOptions) {
    this.server = createServer(options, (request, response) => {
      this.requests.push(request.url!);
      const page = this.pages.get(request.url!);
      if (typeof page === 'function') page(request, response);
      else response.writeHead(page ? 200 : 404, { 'content-type': 'application/json' }).end(page && bytesOf(page));
    }).on('connection', () => this.connections++);
  }

  async listen(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    this.origin = `https://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  hits(path: string): number {
    return this.requests.filter((requested) => requested === path).length;
  }

  async close(): Promise<void> {
    this.server.closeAllConnections();
    await new Promise((resolve) => this.server.close(resolve));
  }
}

export class World extends Site {
  ca!: Authority;
  certificate!: Issued;

  static async start(pki: Pki): Promise<World> {
    const world = await new World({}).listen();
    world.ca = pki.root();
    world.certificate = world.issue();
    world.server.setSecureContext({ cert: world.certificate.chain, key: world.certificate.key });
    world.publishCrl();
    world.publishName();
    await world.publishCard();
    await world.publishManifest();
    return world;
  }

  get endpoint(): string {
    return `${this.origin}/rpc`;
  }

  issue(extensions: Record<string, string | undefined> = {}): Issued {
    return this.ca.leaf({ extensions: { crlDistributionPoints: `URI:${this.origin}/ca.crl`, ...extensions } });
  }

  publishCrl(crl = this.ca.crl()): void {
    this.pages.set('/ca.crl', derOf(crl));
  }

  publishName(fields: object = {}): void {
    this.pages.set(`/v1/records/${NAME}`, envelope(nameRecord({ endpoint: this.endpoint, ...fields })));
  }

  async signCard(fields: object = {}): Promise<Buffer> {
    const supportedInterfaces = [
      { url: `${this.origin}/rest`, protocolBinding: 'HTTP+JSON', protocolVersion: '1.0' },
      { url: this.endpoint, protocolBinding: 'JSONRPC', protocolVersion: '1.0' },
    ];
    const card = { ...CARD, supportedInterfaces, ...fields };
    return (await signAgentCard(card, { key: cardKey.privateKey, kid: 'agent' })).bytes;
  }

  async publishCard(fields: object = {}): Promise<void> {
    this.pages.set('/card', await this.signCard(fields));
  }

  async publishManifest(fields: object = {}, manifest: object = MANIFEST): Promise<void> {
    const record = bytesOf(discoveryRecord({ endpoint: this.endpoint, ...fields }, manifest));
    this.pages.set('/record', record);
    this.pages.set('/record.bundle', await signBlob(record, recordSigner));
    this.pages.set('/manifest', manifest);
  }

  cardPolicy(): any {
    const policy = policyDocument({ agent: keyTerms(cardKey.publicKey) }, { allowed_endpoint_origins: [this.origin] });
    return { ...policy, routes: { [`${this.origin}/card`]: policy.routes[CARD_URL] } };
  }

  /** Requires every check. */
  profile(): any {
    const at = (path: string) => this.origin + path;
    const manifest = {
      url: at('/manifest'),
      record_url: at('/record'),
      bundle_url: at('/record.bundle'),
      allowed: ALLOWED,
    };
    return {
      schema_version: 'airlock.discovery-profile.v1',
      policy_version: '1',
      not_after: '2100-01-01T00:00:00Z',
      fetch: { allow_public: false, allowed_networks: ['127.0.0.1'], trust_anchors: [this.ca.cert] },
      registry: { url: this.origin, keys: { 'ans-1': pemOf(registryKey.publicKey) } },
      revocation: { trust_anchors: [this.ca.cert], distribution_points: [at('/ca.crl')] },
      record_keys: { 'records-1': pemOf(recordSigner.publicKey) },
      agents: [{ name: NAME, agent_id: 'tides', card_url: at('/card'), manifest }],
    };
  }

  async open(database: Database, edit: (profile: any) => unknown = () => {}, options: Partial<DiscoveryOptions> = {}) {
    const profile = this.profile();
    edit(profile);
    return Discovery.open({
      profile: await signed(profile),
      cardPolicy: await signed(this.cardPolicy()),
      manifestPolicy: await signed(MANIFEST_POLICY),
      signer: decisionSigner,
      database,
      ...options,
    });
  }
}
