import { isJsonObject, type JsonObject, type JsonValue } from '../json/value.js';
import type { PeerPart } from './body.js';
import { either, invalid, join, objectAt, optionalText, unsupported } from './fields.js';

const MEDIA_TYPE = /^[a-z0-9][a-z0-9!#$&^_.+-]{0,126}\/[a-z0-9][a-z0-9!#$&^_.+-]{0,126}$/;
/** Already in their plain form, which spares most parts a regular expression. */
const USUAL_MEDIA_TYPES: ReadonlySet<string> = new Set(['text/plain', 'text/markdown', 'application/json']);
const UNKNOWN_MEDIA_TYPE = 'application/octet-stream';
/** A URL is only ever recorded, but a tool downstream may open it, so none may name a local file or hold a script. */
const URL_SCHEME = /^(?:https?|s3|gs):\/\//i;
const MAX_URL_LENGTH = 8192;

/** Lower case and without parameters, or undefined if `text` is no media type. */
export function essenceOf(text: string): string | undefined {
  const end = text.indexOf(';');
  const essence = (end < 0 ? text : text.slice(0, end)).trim().toLowerCase();
  return MEDIA_TYPE.test(essence) ? essence : undefined;
}

function mediaTypeOf(object: JsonObject, name: string, twin: string, path: string): string | undefined {
  const text = optionalText(either(object, name, twin, path), path, name);
  if (text === undefined) return undefined;
  const essence = USUAL_MEDIA_TYPES.has(text) ? text : essenceOf(text);
  if (essence === undefined) throw invalid(join(path, name), 'is not a media type');
  return essence;
}

/** Either alphabet, padded or not, as ProtoJSON allows. Node skips what is not base64, which the length gives away. */
function decodeBase64(text: JsonValue, path: string): Buffer {
  if (typeof text === 'string' && Buffer.byteLength(text) === text.length) {
    const padding = text.endsWith('==') ? 2 : text.endsWith('=') ? 1 : 0;
    const digits = text.length - padding;
    const bytes = Buffer.from(text, 'base64');
    const whole = padding === 0 ? digits % 4 !== 1 : text.length % 4 === 0;
    if (whole && bytes.length === Math.floor((digits * 3) / 4)) return bytes;
  }
  throw invalid(path, 'holds bytes that are not base64');
}

function checkUrl(url: JsonValue, path: string): string {
  if (typeof url !== 'string' || url.length > MAX_URL_LENGTH || !URL.canParse(url)) {
    throw invalid(path, `must hold an absolute URL of at most ${MAX_URL_LENGTH} characters`);
  }
  if (!URL_SCHEME.test(url)) throw unsupported(path, 'holds a URL that is not http, https, s3 or gs');
  return url;
}

function filePart(
  bytes: JsonValue | undefined,
  url: JsonValue | undefined,
  mediaType: string | undefined,
  filename: string | undefined,
  path: string,
): PeerPart {
  const about = { mediaType: mediaType ?? UNKNOWN_MEDIA_TYPE, ...(filename !== undefined && { filename }) };
  if (bytes != null && url == null) return { type: 'bytes', bytes: decodeBase64(bytes, path), ...about };
  if (url != null && bytes == null) return { type: 'url', url: checkUrl(url, path), ...about };
  throw invalid(path, 'must hold either bytes or a URL');
}

/** A2A 0.3 nests a file, and names its fields one way in JSON-RPC and another in HTTP+JSON. */
function legacyFilePart(file: JsonObject, path: string): PeerPart {
  const protoBytes = either(file, 'fileWithBytes', 'file_with_bytes', path);
  const protoUrl = either(file, 'fileWithUri', 'file_with_uri', path);
  if ((protoBytes ?? protoUrl) !== undefined && (file.bytes ?? file.uri) != null) {
    throw invalid(path, 'must hold either bytes or a URL');
  }
  const mediaType = mediaTypeOf(file, 'mimeType', 'mime_type', path);
  const filename = optionalText(file.name, path, 'name');
  return filePart(file.bytes ?? protoBytes, file.uri ?? protoUrl, mediaType, filename, path);
}

/** `wrapsData`: 0.3 over HTTP+JSON puts a data part's value one level down. */
export function readPart(value: JsonValue | undefined, path: string, wrapsData: boolean): PeerPart {
  const part = objectAt(value, path);
  const { text, raw, url, file, data, kind } = part;
  const others = +(text != null) + +(raw != null) + +(url != null) + +(file != null);
  // Null is a value of `data`, and absence everywhere else.
  const isData = others === 0 && data !== undefined;
  if (!isData && (others !== 1 || data != null)) {
    throw invalid(path, 'must hold exactly one of text, raw, url, data and file');
  }
  if (kind != null && kind !== (isData ? 'data' : text != null ? 'text' : 'file')) {
    throw invalid(join(path, 'kind'), 'does not match the content');
  }
  const mediaType = mediaTypeOf(part, 'mediaType', 'media_type', path);
  if (isData) {
    const wrapped = wrapsData && kind == null && isJsonObject(data) && Object.keys(data).length === 1;
    return { type: 'data', mediaType: mediaType ?? 'application/json', data: wrapped ? (data.data ?? data) : data };
  }
  if (text != null) {
    if (typeof text !== 'string') throw invalid(join(path, 'text'), 'must be a string');
    return { type: 'text', mediaType: mediaType ?? 'text/plain', text };
  }
  if (file != null) return legacyFilePart(objectAt(file, join(path, 'file')), join(path, 'file'));
  return filePart(raw, url, mediaType, optionalText(part.filename, path, 'filename'), path);
}
