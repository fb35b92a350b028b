import type { IncomingMessage } from 'node:http';
import { keepParameters } from '../../a2a/envelope.js';
import { isWireId } from '../../a2a/fields.js';
import { restOperation } from '../../a2a/routes.js';
import type { Operation, Version } from '../../a2a/vocabulary.js';
import { screenIds } from '../body.js';
import { refuse } from '../reasons.js';

const VERSION = /^(1\.0|0\.3)(?:\.\d{1,4})?$/;
const PLAIN_SEGMENTS = /^(?:\/[a-z0-9]{0,16}){1,3}(?::send|:stream)?$/;

/** Undefined if the header is missing, and null if it names a version that we do not read. */
export function versionOf(request: IncomingMessage): Version | null | undefined {
  const header = request.headers['a2a-version'];
  if (!header) return undefined;
  return (VERSION.exec(String(header))?.[1] as Version | undefined) ?? null;
}

/** Undefined for JSON-RPC, which has no routes. */
export function routeOf({ method, url = '' }: IncomingMessage): Operation | undefined {
  return restOperation(method, pathOf(url));
}

function pathOf(url: string): string {
  const end = url.indexOf('?');
  return end < 0 ? url : url.slice(0, end);
}

function decode(segment: string): string | undefined {
  try {
    return decodeURIComponent(segment).replace(/:(?:cancel|subscribe)$/, '');
  } catch {
    return undefined;
  }
}

/** The URL for the handler. Each thing that A2A reads from it is checked as an id, and a tenant in the query is dropped. */
export function checkedUrl(url: string): string {
  // The usual endpoints, with no room for an instruction.
  if (PLAIN_SEGMENTS.test(url)) return url;
  const path = pathOf(url);
  const ids = path.split('/').filter(Boolean).map(decode);
  if (!ids.every(isWireId))
    throw refuse('call_invalid', 'An id in the URL is not 1 to 256 printable ASCII characters.');
  const query = new URLSearchParams(url.slice(path.length));
  const parameters = Object.fromEntries(query);
  if (Object.keys(parameters).length !== query.size) throw refuse('call_invalid', 'The query repeats a parameter.');
  screenIds([ids, keepParameters(parameters, 'query')]);
  if (!query.has('tenant')) return url;
  query.delete('tenant');
  return `${path}?${query}`;
}
