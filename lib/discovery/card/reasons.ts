import { type DenialOf, type Deny, denials, type ReasonTable } from '../../evidence/outcome.js';
import { AirlockError } from '../../json/error.js';

const REVIEW = 'See what changed with `airlock card diff`, and pin the card again if the change is wanted.';
const TELL_PEER = "Ask the agent's owner to correct the card.";

export const CARD_REASONS = {
  card_policy_expired: ['INSUFFICIENT_DATA', 'The card policy has expired.', 'Sign and deploy a new policy.'],
  card_route_unknown: ['FAIL', 'The policy has no route for this card URL.', 'Add one with `airlock card pin`.'],
  card_no_client_binding: ['ERROR', 'The caller named no protocol binding.', 'Pass at least one in `bindings`.'],
  card_too_large: ['FAIL', "The card is larger than the route's max_card_bytes.", REVIEW],
  card_invalid_json: ['FAIL', 'The card is not strict JSON.', TELL_PEER],
  card_malformed: ['FAIL', 'A field of the card has the wrong type.', TELL_PEER],
  card_ambiguous: ['FAIL', 'The card gives one field twice, so that readers could disagree.', TELL_PEER],
  card_digest_differs: ['FAIL', 'The card is not the one whose digest the route pins.', REVIEW],
  card_unsigned: ['INSUFFICIENT_DATA', 'The card has no signature.', 'Have it signed, or pin it by digest.'],
  card_too_many_signatures: ['FAIL', 'The card has too many signatures.', TELL_PEER],
  card_signature_malformed: ['FAIL', 'No signature is a JWS that names its algorithm and key.', TELL_PEER],
  card_key_not_approved: [
    'FAIL',
    'No signature names a key of this route.',
    'If the key was rotated, pin the new one.',
  ],
  card_key_revoked: ['FAIL', 'The signing key is revoked.', 'Have the card signed with a current key.'],
  card_jku_differs: ['FAIL', "The signature's jku is not the one pinned for its key.", "Check the key's `jku`."],
  card_algorithm_not_allowed: [
    'FAIL',
    "The signature's algorithm is not allowed by the policy, or does not suit its key.",
    'Check `allowed_algorithms`. RSA keys need at least 2048 bits.',
  ],
  card_signature_invalid: ['FAIL', 'No signature matches the card.', 'Treat the card as altered after signing.'],
  card_rule_not_allowed: ['FAIL', 'The card is signed under a payload rule that the route excludes.', REVIEW],
  card_signed_by_old_python_sdk: [
    'INSUFFICIENT_DATA',
    'The card is signed the way a2a-python 1.1 does, which writes numbers and non-ASCII text contrary to RFC 8785.',
    'Have it signed with a later a2a-python, or pin it by digest.',
  ],
  card_no_interface: ['FAIL', 'The card names no endpoint.', TELL_PEER],
  card_endpoint_unsigned: [
    'INSUFFICIENT_DATA',
    'The card names its endpoint only in A2A 0.3 fields, which its signature does not cover.',
    'Pin the card by digest.',
  ],
  card_interface_repeated: ['FAIL', 'The card lists one interface twice.', TELL_PEER],
  card_endpoint_invalid: ['FAIL', 'An endpoint is not a plain HTTPS URL.', TELL_PEER],
  card_origin_not_approved: ['FAIL', "An endpoint's origin is not approved.", REVIEW],
  card_binding_not_approved: ['FAIL', "An endpoint's protocol binding is not approved.", REVIEW],
  card_protocol_version_not_approved: ['FAIL', "An endpoint's protocol version is not approved.", REVIEW],
  card_no_common_binding: [
    'FAIL',
    'The agent offers none of the bindings that the caller speaks.',
    'Check `bindings`.',
  ],
  card_agent_version_not_approved: ['FAIL', "The agent's version is not approved.", REVIEW],
  card_skills_differ: ['FAIL', 'The skills are missing, repeated or not exactly the approved ones.', REVIEW],
  card_extensions_differ: ['FAIL', 'The extensions are repeated or not exactly the approved ones.', REVIEW],
  card_capabilities_differ: ['FAIL', 'The capability flags are not the approved ones.', REVIEW],
  card_authentication_differs: ['FAIL', 'The card does not ask for the authentication that the route pins.', REVIEW],
  card_text_suspicious: [
    'FAIL',
    "The card's text reads as an instruction to a model.",
    "Read the card. If it is harmless, set the route's `on_suspicion` to `annotate`.",
  ],
  card_check_failed: ['ERROR', 'The card could not be checked.', 'Check the arguments of the call.'],
} as const satisfies ReasonTable;

export type CardReason = keyof typeof CARD_REASONS;
export type CardDenial = DenialOf<CardReason>;

export const denyCard: Deny<CardReason> = denials(CARD_REASONS);

/** Only our own errors are known to hold no peer text. */
export function denialFor(error: unknown): CardDenial {
  if (!(error instanceof AirlockError)) return denyCard('card_check_failed');
  const { code, message } = error;
  return denyCard(code === 'card_malformed' || code === 'card_ambiguous' ? code : 'card_invalid_json', message);
}
