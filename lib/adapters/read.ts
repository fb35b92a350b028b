import type { Dialect, Direction } from '../a2a/body.js';
import type { Envelope } from '../a2a/envelope.js';
import { screenTexts } from '../json/screen.js';
import type { JsonValue } from '../json/value.js';
import type { BodyHead } from '../quarantine/content/examine.js';
import { type ReadBytes, readHead } from '../quarantine/content/head.js';
import { DeniedError, refuse } from './reasons.js';

export interface Received extends ReadBytes {
  readonly head: BodyHead & { readonly envelope: Envelope };
}

/**
 * Throws unless the bytes are A2A. An adapter knows which way a body travels, and must say so: left to its shape, an
 * answer in the user's role would count as a request.
 */
export async function readReceived(bytes: Buffer, direction: Direction, dialect?: Dialect): Promise<Received> {
  const read = await readHead(bytes, { direction, dialect, envelope: true });
  if ('outcome' in read) throw new DeniedError(read);
  return read as Received;
}

function stringsIn(value: JsonValue): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** For a body that is passed on without being admitted. `ids` is ours, and so only a few levels deep. */
export function screenIds(ids: JsonValue, direction: 'request' | 'answer'): void {
  const findings = screenTexts(stringsIn(ids), { direction });
  if (findings.some(({ strength }) => strength === 'strong')) throw refuse('id_suspicious');
}
