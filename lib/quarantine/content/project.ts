import type { PeerItem } from '../../a2a/body.js';
import { type RedactionKind, Sanitizer } from '../../boundary/sanitizer.js';
import { sha256 } from '../../json/index.js';
import type { JsonValue } from '../../json/value.js';
import type { Bindings } from '../bindings.js';
import {
  DOCUMENTS,
  MAX_PROJECTION_BYTES,
  type Origin,
  type ProjectedItems,
  type Projection,
  VERSIONS,
} from '../documents.js';
import { PROJECTOR_ID } from '../policies.js';
import { deny, type Result } from '../reasons.js';
import { frameOf, NO_ITEMS, ORIGINS_MEMBER, withItems } from './items.js';
import { itemsOf, LARGE_BYTES, type Source } from './source.js';

export interface ProjectionRules {
  readonly maxItemBytes: number;
  readonly key: Uint8Array;
  readonly kinds: readonly RedactionKind[];
}

export interface ProjectInput {
  readonly record: Bindings;
  readonly sources: readonly Source[];
  readonly assembledFrom: Projection['assembled_from'];
  readonly rules: ProjectionRules;
}

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Projected {
  readonly payload: Uint8Array;
  readonly sha256: string;
  readonly value: Projection | undefined;
  /** Where the members `origins` and `projection` stand, side by side, in the payload. */
  readonly items: Span;
  /** No item differs from the bytes that it came from. */
  readonly verbatim: boolean;
}

const sanitizers = new WeakMap<ProjectionRules, Sanitizer>();

function sanitizerFor(rules: ProjectionRules): Sanitizer {
  if (!sanitizers.has(rules)) sanitizers.set(rules, new Sanitizer({ key: rules.key, kinds: rules.kinds }));
  return sanitizers.get(rules) as Sanitizer;
}

/** Cuts between characters, into pieces that join up to the whole. */
function split(text: string, maxBytes: number): string[] {
  if (text.length * 3 <= maxBytes) return [text];
  const bytes = Buffer.from(text);
  const pieces: string[] = [];
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    end = start + Math.max(maxBytes, 4);
    while (((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
    pieces.push(bytes.toString('utf8', start, end));
  }
  return pieces;
}

/** A file is described, and never opened or fetched. */
function contentOf({ part }: PeerItem): JsonValue {
  if (part.type === 'text') return part.text;
  if (part.type === 'data') return part.data;
  const file = { media_type: part.mediaType, ...(part.filename === undefined ? {} : { filename: part.filename }) };
  if (part.type === 'url') return { ...file, url: part.url };
  return { ...file, sha256: sha256(part.bytes), size: part.bytes.length };
}

function fieldOf({ part, isRequest }: PeerItem): Origin['field'] {
  if (part.type === 'url' || part.type === 'bytes') return 'artifact_refs';
  return isRequest ? 'requests' : 'facts';
}

/** The same bytes, record and rules always give the same projection. */
export function project({ record, sources, assembledFrom, rules }: ProjectInput): Result<Projected> {
  const sanitizer = sanitizerFor(rules);
  const projection: ProjectedItems = { facts: [], requests: [], artifact_refs: [] };
  const origins: Origin[] = [];
  const redactions = new Set<string>();
  let verbatim = true;

  for (const item of itemsOf(sources)) {
    const { part, origin } = item;
    let format: Origin['format'] = part.type === 'text' ? 'text' : 'json';
    let clean =
      part.type === 'text'
        ? sanitizer.text(part.text, record.tenant_id)
        : sanitizer.json(contentOf(item), record.tenant_id);
    if (!/\S/.test(clean.text)) {
      if (!origin.startsWith('artifact') || clean.text === '') continue;
      // No item may be blank, but the space between two chunks of an artifact is content. Quoted, it is kept.
      clean = { ...clean, text: JSON.stringify(clean.text) };
      format = 'json';
    }
    const field = fieldOf(item);
    const pieces = split(clean.text, rules.maxItemBytes);
    for (const piece of pieces) projection[field].push(piece);
    origins.push({ field, format, origin, pieces: pieces.length });
    verbatim &&= !clean.changed;
    for (const kind of clean.redactions) redactions.add(kind);
  }

  const value: Projection = {
    schema_version: VERSIONS.projection,
    projector_id: PROJECTOR_ID,
    quarantine_id: record.quarantine_id,
    raw_sha256: record.raw_sha256,
    work_scope_id: record.work_scope_id,
    task_id: record.task_id,
    source_agent_id: record.source_agent_id,
    projection: NO_ITEMS,
    origins,
    redactions: [...redactions].sort(),
    assembled_from: assembledFrom,
  };
  const frame = frameOf(DOCUMENTS.projection.write(value));
  value.projection = projection;
  const payload = withItems(frame, projection);
  if (payload.length > MAX_PROJECTION_BYTES) {
    return deny('projection_too_large', `The projection is over ${MAX_PROJECTION_BYTES} bytes`);
  }
  const items = { start: frame.before.indexOf(ORIGINS_MEMBER), end: payload.length - frame.after.length };
  return { payload, sha256: sha256(payload), value: payload.length < LARGE_BYTES ? value : undefined, items, verbatim };
}
