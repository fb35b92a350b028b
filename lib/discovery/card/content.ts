import { Sanitizer } from '../../boundary/sanitizer.js';
import { seal } from '../../boundary/seal.js';
import { type Finding, sha256 } from '../../json/index.js';
import { screenDocument } from '../../json/inspect.js';
import type { Code } from '../../json/screen.js';
import type { JsonObject } from '../../json/value.js';
import { type Claims, proseOf, readClaims } from './claims.js';
import type { PolicyRoute } from './policy.js';
import { type CardDenial, denyCard } from './reasons.js';
import { approveInterfaces, checkOffer, denyMissingEndpoint } from './route-checks.js';
import type { ServedCard } from './served-card.js';
import type { CardInterface, PayloadRule } from './types.js';

/** An approved payload. Nothing here depends on the signature or on what else was served. */
export interface Content {
  readonly rule: PayloadRule;
  readonly payload: Buffer;
  readonly payloadDigest: string;
  readonly card: JsonObject;
  readonly claims: Claims;
  readonly interfaces: readonly CardInterface[];
  readonly codes: readonly Code[];
  sealedText(): string;
}

let sanitizer: Sanitizer | undefined;

export function approveContent(served: ServedCard, rule: PayloadRule, route: PolicyRoute): Content | CardDenial {
  const claims = readClaims(served, rule);
  if (claims.interfaces.length === 0) return denyMissingEndpoint(served);
  const interfaces = approveInterfaces(claims.interfaces, route.terms);
  if (!Array.isArray(interfaces)) return interfaces;
  const denial = checkOffer(claims, route.terms);
  if (denial !== undefined) return denial;
  const payload = served.payload(rule);
  // Keys and extension parameters are screened too, since a caller can read them from `card`.
  const codes = judgeFindings(screenDocument(payload), route);
  if (!Array.isArray(codes)) return codes;
  let text: string | undefined;
  return {
    rule,
    payload,
    payloadDigest: sha256(payload),
    card: served.signedValue(rule),
    claims,
    interfaces: Object.freeze(interfaces),
    codes: Object.freeze(codes),
    sealedText: () => {
      text ??= sealProse(claims, codes, route);
      return text;
    },
  };
}

function judgeFindings(findings: readonly Finding[], { terms }: PolicyRoute): Code[] | CardDenial {
  if (findings.length === 0) return [];
  const codes = [...new Set(findings.flatMap((finding) => finding.codes))].sort();
  const action = terms.on_suspicion ?? 'refuse_strong';
  const refused = findings.some(
    ({ strength }) => action === 'refuse' || (action === 'refuse_strong' && strength === 'strong'),
  );
  return refused ? denyCard('card_text_suspicious', `Screening the card found ${codes.join(', ')}.`) : codes;
}

function sealProse(claims: Claims, codes: readonly Code[], { cardUrl }: PolicyRoute): string {
  // A card is published, so it is cleaned but there is nothing in it to redact.
  sanitizer ??= new Sanitizer({ kinds: [] });
  return seal(sanitizer.json(proseOf(claims), '').text, { peer: new URL(cardUrl).host, codes });
}
