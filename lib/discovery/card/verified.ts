import type { Content } from './content.js';
import { deepFreeze } from './freeze.js';
import type { PolicyRoute } from './policy.js';
import type { CardInterface, CardRoute, VerifiedCard } from './types.js';

/** An approved card, short of the choice of interface, which depends on the caller. */
export interface Approval extends Pick<VerifiedCard, 'rule' | 'kid' | 'uncovered' | 'authentication'> {
  readonly route: PolicyRoute;
  /** Of the exact bytes. */
  readonly digest: string;
  readonly policy: { readonly version: string | number; readonly sha256: string };
  readonly signatureCount: number;
  readonly content: Content;
  readonly resultsByInterface: VerifiedCard[];
}

/**
 * Routing needs neither `card` nor `text`, so one is frozen and the other sealed when first read. A class shares its
 * getters, where a literal would make a new shape for each card.
 */
export class Verified implements VerifiedCard {
  static readonly #CARD: PropertyDescriptor = {
    enumerable: true,
    get(this: Verified): VerifiedCard['card'] {
      const { card } = this.#content;
      return Object.isFrozen(card) ? card : deepFreeze(card);
    },
  };
  static readonly #TEXT: PropertyDescriptor = {
    enumerable: true,
    get(this: Verified): string {
      return this.#content.sealedText();
    },
  };

  readonly outcome = 'PASS';
  readonly route: CardRoute;
  readonly rule: VerifiedCard['rule'];
  readonly kid: string | null;
  readonly uncovered: readonly string[];
  readonly authentication: VerifiedCard['authentication'];
  readonly codes: VerifiedCard['codes'];
  declare readonly card: VerifiedCard['card'];
  declare readonly text: string;
  readonly #content: Content;

  constructor(approval: Approval, selected: CardInterface) {
    this.route = describeRoute(approval, selected);
    this.rule = approval.rule;
    this.kid = approval.kid;
    this.uncovered = Object.freeze(approval.uncovered);
    this.authentication = deepFreeze(approval.authentication);
    this.codes = approval.content.codes;
    this.#content = approval.content;
    Object.defineProperty(this, 'card', Verified.#CARD);
    Object.defineProperty(this, 'text', Verified.#TEXT);
    Object.freeze(this);
  }
}

function describeRoute(
  { route: { cardUrl, terms }, digest, policy, signatureCount, content }: Approval,
  selected: CardInterface,
): CardRoute {
  return Object.freeze({
    card_url: cardUrl,
    card_sha256: digest,
    payload_sha256: content.payloadDigest,
    trust_policy_version: policy.version,
    trust_policy_sha256: policy.sha256,
    agent_version: content.claims.agentVersion,
    signature_count: signatureCount,
    supported_interfaces: content.interfaces,
    selected_interface: selected,
    // The card's are exactly the route's, which are frozen already.
    skill_ids: terms.allowed_skill_ids,
    extension_uris: terms.allowed_extension_uris,
    capabilities: terms.allowed_capabilities,
  });
}
