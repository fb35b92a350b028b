// Name record, Agent Card, certificate, manifest: each is checked by itself, and then bound to the one before.
import { MAX_BUNDLE_BYTES } from '../../evidence/bundle.js';
import { type CardInterface, type VerifiedCard, verifyAgentCard } from '../card/index.js';
import { Denied, passed } from '../denied.js';
import { verifyDiscoveryRecord } from '../discovery-record.js';
import { hostOf } from '../fetch/lookup.js';
import { verifyManifest } from '../manifest.js';
import type { NameRecord } from '../name-record.js';
import type { Path } from '../pki/path.js';
import { deny } from '../reasons.js';
import type { Agent, AgentManifest, Revocation } from '../trust.js';
import { decideCertificate } from './certificate.js';
import type { Inquiry } from './inquiry.js';
import { decideName } from './name.js';

export interface RouteFindings {
  readonly agentId: string | undefined;
  readonly card: VerifiedCard;
  readonly selected: CardInterface;
  readonly path: Path | undefined;
}

async function decideCard(inquiry: Inquiry, agent: Agent, bindings: readonly string[]): Promise<VerifiedCard> {
  const request = { url: agent.cardUrl, limits: { maxBytes: agent.maxCardBytes } };
  const options = { policy: agent.cardPolicy, cardUrl: agent.cardUrl.href, bindings, now: inquiry.now };
  const first = await inquiry.download('card', request);
  const card = passed(verifyAgentCard(first.body.bytes, options));
  inquiry.holdsUntil(agent.cardPolicy.notAfter);
  if (inquiry.trust.secondFetch) {
    const second = await inquiry.download('second_card', { ...request, avoid: first.address ?? undefined });
    // Payloads, not bytes: some servers sign anew for each request.
    const again = passed(verifyAgentCard(second.body.bytes, options));
    if (again.route.payload_sha256 !== card.route.payload_sha256) throw new Denied(deny('second_fetch_differs'));
  }
  return card;
}

/** A patch number plays no part in A2A's version matching. */
function withoutPatch(version: string): string {
  return version.replace(/^(\d+\.\d+)\.\d+$/, '$1');
}

function namedInterface({ route }: VerifiedCard, record: NameRecord, bindings: readonly string[]): CardInterface {
  const endpoint = new URL(record.endpoint).href;
  const found = route.supported_interfaces.find(
    ({ url, protocol_binding, protocol_version }) =>
      url === endpoint &&
      bindings.includes(protocol_binding) &&
      withoutPatch(protocol_version) === withoutPatch(record.protocol_version),
  );
  if (found === undefined) throw new Denied(deny('name_interface_mismatch'));
  return found;
}

/** The endpoint's certificate, not that of the card's host: the card is signed, and the endpoint gets the traffic. */
async function decideEndpoint(inquiry: Inquiry, revocation: Revocation, endpoint: string): Promise<Path> {
  const url = new URL('/', endpoint);
  const { certificates } = await inquiry.fetch('endpoint', { url });
  return decideCertificate(inquiry, revocation, certificates, { purpose: 'server', host: hostOf(url) });
}

async function decideManifest(
  inquiry: Inquiry,
  wanted: AgentManifest,
  endpoint: string,
  named: NameRecord | undefined,
): Promise<void> {
  const { maximum_record_bytes, maximum_manifest_bytes } = wanted.policy.value;
  const get = async (role: 'record' | 'record_bundle' | 'manifest', url: URL, maxBytes: number): Promise<Buffer> =>
    (await inquiry.download(role, { url, limits: { maxBytes } })).body.bytes;
  const bytes = await get('record', wanted.recordUrl, maximum_record_bytes);
  const bundle = await get('record_bundle', wanted.bundleUrl, MAX_BUNDLE_BYTES);
  const verified = verifyDiscoveryRecord(bytes, { ...wanted, bundle, endpoint, now: inquiry.now });
  const { record, expiresAt, mark } = passed(verified);
  await inquiry.refuseRollback(mark);
  inquiry.holdsUntil(expiresAt);
  if (named !== undefined && named.capability_manifest_sha256 !== record.capability_manifest_sha256) {
    throw new Denied(deny('name_manifest_mismatch'));
  }
  passed(verifyManifest(await get('manifest', wanted.url, maximum_manifest_bytes), { ...wanted, record }));
}

/** An agent passes the same checks whether it is asked for by name or by card URL. */
export async function decideRoute(
  inquiry: Inquiry,
  target: string,
  bindings: readonly string[],
): Promise<RouteFindings> {
  const agent = inquiry.trust.agents.get(target);
  if (agent === undefined) throw new Denied(deny('agent_not_listed'));
  const named = agent.name === undefined ? undefined : await decideName(inquiry, agent.name);
  const agentId = agent.agentId ?? named?.agent_id;
  if (named !== undefined && named.agent_id !== agentId) throw new Denied(deny('name_agent_mismatch'));
  const card = await decideCard(inquiry, agent, bindings);
  const selected = named === undefined ? card.route.selected_interface : namedInterface(card, named, bindings);
  const path = agent.revocation && (await decideEndpoint(inquiry, agent.revocation, selected.url));
  if (agent.manifest) await decideManifest(inquiry, agent.manifest, selected.url, named);
  return { agentId, card, selected, path };
}
