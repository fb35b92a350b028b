import { AgentCard } from '@a2a-js/sdk';
import type { ApprovedRoute } from '../../discovery/types.js';

/** The SDK picks among a card's interfaces by itself, so it is shown the approved one alone. The prose is sealed. */
export function cardForClient(name: string, route: ApprovedRoute): AgentCard {
  const { url, protocol_binding, protocol_version, tenant } = route.interface;
  const { streaming, push_notifications } = route.route.capabilities;
  return AgentCard.fromJSON({
    name,
    description: route.text,
    supportedInterfaces: [{ url, protocol_binding, protocol_version, tenant }],
    capabilities: { streaming, push_notifications },
  });
}
