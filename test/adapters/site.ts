// An agent on loopback HTTPS with a signed card and a CRL, and the policies under which discovery approves it.
import { generateKeyPairSync } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { onTestFinished } from 'vitest';
import { GuardedPeer, type GuardedPeerOptions } from '../../lib/adapters/client.js';
import { Discovery, pinAgentCard, signAgentCard } from '../../lib/discovery/index.js';
import type { Airlock } from '../../lib/quarantine/airlock.js';
import { decisionSigner, signed, World } from '../discovery/support.js';
import type { Pki } from '../support/pki.js';
import { cardDocument, type Wire } from './support.js';

export async function agentSite(pki: Pki, wire: Wire, listener: RequestListener, cardFields: object = {}) {
  const world = await World.start(pki);
  onTestFinished(() => world.close());
  const calls: string[] = [];
  const [pages] = world.server.listeners('request') as RequestListener[];
  world.server.removeAllListeners('request').on('request', (request, response) => {
    if (world.pages.has(request.url!)) return pages!(request, response);
    calls.push(request.url!);
    listener(request, response);
  });

  const cardUrl = `${world.origin}/card`;
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const card = { ...cardDocument(world.origin, [wire]), ...cardFields };
  const { bytes } = await signAgentCard(card, { key: privateKey, kid: 'desk' });
  world.pages.set('/card', bytes);
  const pinned = pinAgentCard(bytes, { cardUrl, keys: [publicKey] });
  if (pinned.outcome !== 'PASS') throw new Error(pinned.detail);
  const { registry: _registry, record_keys: _keys, ...rest } = world.profile();
  const profile = { ...rest, agents: [{ card_url: cardUrl }] };

  async function peer(airlock: Airlock, options: Partial<GuardedPeerOptions> = {}) {
    const discovery = await Discovery.open({
      profile: await signed(profile),
      cardPolicy: await signed((pinned as any).policy),
      signer: decisionSigner,
      database: airlock.database('discovery'),
    });
    const headers = { authorization: 'Bearer booker' };
    const names = { tenant: 'acme', agent: cardUrl, source: 'desk', target: 'booker' };
    const guarded = new GuardedPeer({ airlock, discovery, headers, ...names, ...options });
    onTestFinished(() => {
      guarded.close();
      return discovery.close();
    });
    return guarded;
  }
  return { world, calls, cardUrl, profile, cardPolicy: pinned.policy, peer };
}
