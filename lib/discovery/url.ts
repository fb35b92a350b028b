const MAX_URL_LENGTH = 2048;

/** A host must follow the two slashes, with no user name before it. */
const HTTPS_AUTHORITY = /^https:\/\/[^/?@]+(?:[/?]|$)/i;
/** A fragment, and characters that the WHATWG parser drops or rewrites while other parsers keep them. */
const AMBIGUOUS_CHARACTER = /[\p{C}\s\\#]/u;
const DOT_SEGMENT = /^[^?]*\/(?:\.|%2e){1,2}(?:[/?]|$)/i;

/**
 * Reads an absolute HTTPS URL without credentials, a fragment or a `.` or `..` segment. Callers compare and connect
 * with the returned URL, never with the text, so that the address checked is the address used.
 */
export function httpsUrl(text: string): URL | undefined {
  if (text.length > MAX_URL_LENGTH || !HTTPS_AUTHORITY.test(text)) return undefined;
  if (AMBIGUOUS_CHARACTER.test(text) || DOT_SEGMENT.test(text)) return undefined;
  const url = URL.parse(text);
  return url === null || url.port === '0' ? undefined : url;
}

/** Reads an HTTPS origin as people type it (any letter case, `:443`, a final slash) into the form of `URL.origin`. */
export function httpsOrigin(text: string): string | undefined {
  const url = httpsUrl(text);
  return url !== undefined && url.href === `${url.origin}/` ? url.origin : undefined;
}
