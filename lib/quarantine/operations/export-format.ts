// An export is JSON, one value a line: a header, pages of records, route decisions, and a signed manifest of the rest.
import { type Static, Type } from '@sinclair/typebox';
import { Digest, defineDocument, Timestamp } from '../../evidence/document.js';
import { AirlockError } from '../../json/error.js';
import { parse } from '../../json/index.js';
import { isJsonObject } from '../../json/value.js';
import { type Dossier, PARTS, type Page, type Part, RecordSchema, type SharedBlob } from './dossier.js';

export const EXPORT_VERSION = 'a2a-airlock.export.v1';
export const MANIFEST_VERSION = 'a2a-airlock.export-manifest.v1';

/** Room for the largest message that a policy can allow, with its projection and fragment, in base64. */
const MAX_LINE_BYTES = 384 * 1024 * 1024;
const LINE_FEED = 0x0a;
const CARRIAGE_RETURN = 0x0d;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

const CLOSED = { additionalProperties: false };
const Count = Type.Integer({ minimum: 0 });
const Base64 = Type.String();
const blob = { payload: Base64, bundle: Base64 };
const Blobs = Type.Array(Type.Object(blob, CLOSED));
const Parts = Type.Object(Object.fromEntries(PARTS.map((name) => [name, Type.Optional(Base64)])), CLOSED);

const Manifest = Type.Object(
  {
    schema_version: Type.Literal(MANIFEST_VERSION),
    tenant_id: Type.String(),
    /** The census: what ingress had counted and what was stored at this instant. */
    taken_at: Timestamp,
    counted: Count,
    stored: Count,
    /** Of all the lines before the manifest's own, each with its line feed. */
    lines_sha256: Digest,
  },
  CLOSED,
);
export type Manifest = Static<typeof Manifest>;
export const MANIFEST_DOCUMENT = defineDocument(Manifest);

const SCHEMAS = {
  header: Type.Object(
    { kind: Type.Literal('header'), schema_version: Type.Literal(EXPORT_VERSION), tenant_id: Type.String() },
    CLOSED,
  ),
  /** The heads of the records that follow, and the policies that no earlier page had. */
  page: Type.Object({ kind: Type.Literal('page'), heads: Blobs, policies: Blobs }, CLOSED),
  record: Type.Object(
    { kind: Type.Literal('record'), record: RecordSchema, moves: Type.String(), parts: Parts },
    CLOSED,
  ),
  manifest: Type.Object({ kind: Type.Literal('manifest'), ...blob }, CLOSED),
};
type Kind = keyof typeof SCHEMAS;
export type Line = Static<(typeof SCHEMAS)[Kind]> | { readonly kind: 'other'; readonly value: unknown };

const LINE_DOCUMENTS = new Map(Object.entries(SCHEMAS).map(([kind, schema]) => [kind, defineDocument(schema)]));

type EncodedBlob = Static<typeof Blobs>[number];

export function encodeBlob({ payload, bundle }: SharedBlob): EncodedBlob {
  return { payload: payload.toString('base64'), bundle: bundle.toString('base64') };
}

export function decodeBlob({ payload, bundle }: EncodedBlob): SharedBlob {
  return { payload: Buffer.from(payload, 'base64'), bundle: Buffer.from(bundle, 'base64') };
}

export function encodePage({ dossiers, heads, policies }: Page): Line[] {
  const records = dossiers.map(({ record, moves, parts }): Line => {
    const encoded: Record<string, string> = {};
    for (const name of PARTS) {
      if (parts[name]) encoded[name] = parts[name].toString('base64');
    }
    return { kind: 'record', record, moves, parts: encoded };
  });
  return [{ kind: 'page', heads: heads.map(encodeBlob), policies: policies.map(encodeBlob) }, ...records];
}

export function decodeRecord({ record, moves, parts: encoded }: Line & { kind: 'record' }): Dossier {
  const parts: Partial<Record<Part, Buffer>> = {};
  for (const name of PARTS) {
    if (encoded[name] !== undefined) parts[name] = Buffer.from(encoded[name], 'base64');
  }
  return { record, moves, parts, hasContent: true };
}

/** Throws unless the line is strict JSON of a known form. Lines of other kinds are for the caller to judge. */
export function readLine(bytes: Buffer): Line {
  const value = parse(bytes, { maxBytes: MAX_LINE_BYTES });
  const document = isJsonObject(value) && typeof value.kind === 'string' ? LINE_DOCUMENTS.get(value.kind) : undefined;
  return document === undefined ? { kind: 'other', value } : document.check(value);
}

function trimmed(line: Buffer, isFirst: boolean): Buffer {
  const start = isFirst && line.subarray(0, 3).equals(BYTE_ORDER_MARK) ? 3 : 0;
  return line.subarray(start, line.at(-1) === CARRIAGE_RETURN ? -1 : undefined);
}

/** The lines that each chunk completes, but for empty ones. A byte-order mark and CRLF make no difference. */
export async function* splitLines(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  let pieces: Buffer[] = [];
  let pending = 0;
  let count = 0;
  const finish = (last: Buffer): Buffer[] => {
    const line = trimmed(pieces.length === 0 ? last : Buffer.concat([...pieces, last]), count++ === 0);
    pieces = [];
    pending = 0;
    return line.length === 0 ? [] : [line];
  };
  for await (const chunk of source) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      lines.push(...finish(chunk.subarray(start, end)));
      start = end + 1;
    }
    pieces.push(chunk.subarray(start));
    pending += chunk.length - start;
    if (pending > MAX_LINE_BYTES) throw new AirlockError('too_large', `A line is over ${MAX_LINE_BYTES} bytes`);
    yield lines;
  }
  yield finish(Buffer.alloc(0));
}
