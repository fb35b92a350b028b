import type { IncomingMessage } from 'node:http';
import { keepQuery } from '../../a2a/envelope.js';
import { isWireId } from '../../a2a/fields.js';
import { restOperation } from '../../a2a/routes.js';
import type { Operation, Version } from '../../a2a/vocabulary.js';
import { screenIds } from '../read.js';
import { refuse } from '../reasons.js';

const VERSION = /^(1\.0|0\.3)(?:\.\d{1,4})?$/;
const PLAIN_SEGMENTS = /^(?:\/[a-z0-9]{0,16}){1,3}(?::send|:stream)?$/;

/** Undefined if neither the header nor the query names a version, and null for one that we do not read. */
export function versionOf({ headers, url = '' }: IncomingMessage): Version | null | undefined {
  const named = headers['a2a-version'] || (url.includes('?') && queryOf(url).get('A2A-Version'));
  if (!named) return undefined;
  return (VERSION.exec(String(named))?.[1] as Version | undefined) ?? null;
}

/** Undefined for JSON-RPC, which has no routes. */
export function routeOf({ method, url = '' }: IncomingMessage): Operation | undefined {
  return restOperation(method, pathOf(url));
}

function pathOf(url: string): string {
  const end = url.indexOf('?');
  return end < 0 ? url : url.slice(0, end);
}

function queryOf(url: string): URLSearchParams {
  return new URLSearchParams(url.slice(pathOf(url).length));
}

/** For a framework that parsed the query before the guard rebuilt it. */
export function parsedQuery({ url = '' }: IncomingMessage): Record<string, string> {
  return Object.fromEntries(queryOf(url));
}

function decode(segment: string): string | undefined {
  try {
    return decodeURIComponent(segment).replace(/:(?:cancel|subscribe)$/, '');
  } catch {
    return undefined;
  }
}

/** The URL for the handler: a path of checked ids, and a query rebuilt from the parameters that A2A defines. */
export function checkedUrl(url: string): string {
  // The usual endpoints, with no room for an instruction.
  if (PLAIN_SEGMENTS.test(url)) return url;
  const path = pathOf(url);
  // A router would stop at one and turn the other into a slash, and so see another operation than we do.
  if (/[#\\]/.test(path)) throw refuse('call_invalid', 'The path holds a fragment or a backslash.');
  const ids = path.split('/').filter(Boolean).map(decode);
  if (!ids.every(isWireId))
    throw refuse('call_invalid', 'An id in the URL is not 1 to 256 printable ASCII characters.');
  const query = queryOf(url);
  const parameters = Object.fromEntries(query);
  if (Object.keys(parameters).length !== query.size) throw refuse('call_invalid', 'The query repeats a parameter.');
  const kept = keepQuery(parameters, 'query');
  screenIds([ids, kept], 'request');
  const rebuilt = new URLSearchParams(kept as Record<string, string>);
  return rebuilt.size === 0 ? path : `${path}?${rebuilt}`;
}
