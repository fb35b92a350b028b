import { CARD_REASONS, type CardDenial } from '../discovery/card/reasons.js';

export function describeDenial({ outcome, reason, detail }: CardDenial): string {
  return `${outcome} ${reason}: ${detail}\n${CARD_REASONS[reason][2]}`;
}
