import { httpsUrl } from '../url.js';
import type { Claims } from './claims.js';
import type { RouteTerms } from './policy-document.js';

type OfferedTerms = Pick<
  RouteTerms,
  Exclude<keyof RouteTerms & `allowed_${string}`, `allowed_${'kids' | 'payload_rules'}`>
>;

/** The terms that allow what a card offers, and no more. */
export function offeredTerms({ interfaces, ...claims }: Claims): OfferedTerms {
  const distinct = (values: readonly string[]): string[] => [...new Set(values)];
  return {
    allowed_endpoint_origins: distinct(interfaces.flatMap((entry) => httpsUrl(entry.url)?.origin ?? [])),
    allowed_protocol_bindings: distinct(interfaces.map((entry) => entry.protocol_binding)),
    allowed_protocol_versions: distinct(interfaces.map((entry) => entry.protocol_version)),
    allowed_agent_versions: [claims.agentVersion],
    allowed_skill_ids: distinct(claims.skillIds),
    allowed_extension_uris: distinct(claims.extensionUris),
    allowed_capabilities: claims.capabilities,
  };
}
