import type { Code } from '../../json/screen.js';
import type { JsonObject } from '../../json/value.js';

/** What a signer takes from a card before canonicalizing it. docs/cards.md compares the three. */
export type PayloadRule = 'spec' | 'pruned' | 'served';
export type CardAlgorithm = 'ES256' | 'PS256' | 'RS256' | 'EdDSA';

/** Security schemes that a request must satisfy together, each with its scopes. */
export type SecurityRequirement = Readonly<Record<string, readonly string[]>>;

/** Alternatives, of which a request satisfies one. An empty list means that the agent asks for no authentication. */
export type Authentication = readonly SecurityRequirement[] | 'unknown';

export interface CardInterface {
  /** As the WHATWG parser writes the URL that was checked. */
  readonly url: string;
  readonly protocol_binding: string;
  readonly protocol_version: string;
  readonly tenant: string | null;
}

export interface CardCapabilities {
  readonly streaming: boolean;
  readonly push_notifications: boolean;
  readonly extended_agent_card: boolean;
}

/** The record of one approval, as plain JSON. It holds none of the card's prose. */
export interface CardRoute {
  readonly card_url: string;
  /** Of the exact bytes. */
  readonly card_sha256: string;
  /** Of the canonical payload, which stays the same when an agent signs anew. */
  readonly payload_sha256: string;
  readonly trust_policy_version: string | number;
  readonly trust_policy_sha256: string;
  readonly agent_version: string;
  readonly signature_count: number;
  readonly supported_interfaces: readonly CardInterface[];
  readonly selected_interface: CardInterface;
  readonly skill_ids: readonly string[];
  readonly extension_uris: readonly string[];
  readonly capabilities: CardCapabilities;
}

/** Frozen throughout, because callers share it. */
export interface VerifiedCard {
  readonly outcome: 'PASS';
  readonly route: CardRoute;
  /** Exactly the signed or pinned payload, parsed. It is peer text: give a model `text` instead. */
  readonly card: Readonly<JsonObject>;
  /** `digest` when the route pins the whole card. */
  readonly rule: PayloadRule | 'digest';
  /** The key that verified, or null when a digest alone vouches for the card. */
  readonly kid: string | null;
  /** What was served but is not in `card`. A key that the A2A schema does not declare shows as its position. */
  readonly uncovered: readonly string[];
  readonly authentication: Authentication;
  /** What the screen found in the card. */
  readonly codes: readonly Code[];
  /** The agent's name, description and skills, cleaned and sealed for a prompt. */
  readonly text: string;
}
