import { sha256 } from '../../json/index.js';
import { type Bindings, checkProjection, mismatch } from '../bindings.js';
import { DOCUMENTS, NO_AUTHORITY, type Origin, type Projection, VERSIONS } from '../documents.js';
import { PROJECTOR_ID, type PromotionPolicy } from '../policies.js';
import { type Denial, deny, type Result } from '../reasons.js';
import { entriesOf, FIELDS } from './entries.js';
import { type Frame, frameOf, NO_ITEMS, ORIGINS_MEMBER, withItems } from './items.js';
import type { Span } from './project.js';
import { joinBytes } from './source.js';

export interface FragmentInput {
  readonly record: Bindings;
  readonly payload: Uint8Array;
  /** The payload, where it has been parsed already. */
  readonly value: Projection | undefined;
  readonly items?: Span | undefined;
  readonly policy: PromotionPolicy;
}

/** Bytes that a fragment has in common with its projection. */
export interface SharedRun {
  readonly inProjection: number;
  readonly inFragment: number;
  readonly length: number;
}

export interface BuiltFragment {
  readonly bytes: Uint8Array;
  readonly sha256: string;
  readonly shared: SharedRun | undefined;
}

function checkBounds(value: Projection, policy: PromotionPolicy): Denial | undefined {
  const maxBytes = policy.maximum_projection_item_bytes;
  const isOversized = (item: string): boolean => item.length * 3 > maxBytes && Buffer.byteLength(item) > maxBytes;
  for (const field of FIELDS) {
    const items = value.projection[field];
    if (items.length > policy.maximum_projection_items_per_field) {
      return deny('projection_too_large', `${field} has more than ${policy.maximum_projection_items_per_field} items`);
    }
    if (items.some(isOversized)) return deny('projection_too_large', `An item of ${field} is over ${maxBytes} bytes`);
  }
  const entries = entriesOf(value);
  if (entries.length === 0) return deny('empty_projection');
  return entries.every(({ text }) => /\S/.test(text)) ? undefined : deny('empty_projection', 'An item is blank');
}

export function fragmentFrame(record: Bindings, origins?: Origin[]): Frame {
  const fields = {
    schema_version: VERSIONS.fragment,
    quarantine_id: record.quarantine_id,
    work_scope_id: record.work_scope_id,
    task_id: record.task_id,
    source_agent_id: record.source_agent_id,
    projection: NO_ITEMS,
    origins,
    ...NO_AUTHORITY,
  };
  return frameOf(DOCUMENTS.fragment.write(fields));
}

/** For a projection from another process, which shares its items with the fragment if it is canonical. */
function findSharedRun(projection: Uint8Array, { before, after }: Frame, fragment: Buffer): SharedRun | undefined {
  const run = fragment.subarray(before.length, fragment.length - after.length);
  // That much names the run's first member, whichever it is.
  const at = Buffer.prototype.indexOf.call(projection, run.subarray(0, ORIGINS_MEMBER.length));
  const isShared = at >= 0 && run.equals(projection.subarray(at, at + run.length));
  return isShared ? { inProjection: at, inFragment: before.length, length: run.length } : undefined;
}

/** The promoter makes the fragment itself, and takes nothing from the projector but the bounded items. */
export function buildFragment({ record, payload, value, items, policy }: FragmentInput): Result<BuiltFragment> {
  const projected = value ?? DOCUMENTS.projection.read(payload);
  if (projected.projector_id !== policy.required_projector_id) return mismatch('projection', 'projector_id');
  const denial = checkProjection(projected, record) ?? checkBounds(projected, policy);
  if (denial !== undefined) return denial;

  const frame = fragmentFrame(record);
  if (items === undefined) {
    // Items with origins go into the seal as they are, which is safe only for those that our projector cleaned.
    const origins = projected.projector_id === PROJECTOR_ID ? projected.origins : undefined;
    const bytes = withItems(origins === undefined ? frame : fragmentFrame(record, origins), projected.projection);
    return { bytes, sha256: sha256(bytes), shared: findSharedRun(payload, frame, bytes) };
  }
  const { before, after } = frame;
  const run = payload.subarray(items.start, items.end);
  const bytes = joinBytes([before, run, after]);
  const shared = { inProjection: items.start, inFragment: before.length, length: run.length };
  return { bytes, sha256: sha256(bytes), shared };
}
