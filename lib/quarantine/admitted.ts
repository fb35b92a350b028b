import type { BodyKind } from '../a2a/body.js';
import type { BodyHead } from './content/examine.js';
import type { Promoted } from './record.js';

export interface Admitted extends Promoted {
  /** The same delivery had been taken before, and this is its result. */
  readonly duplicate: boolean;
  readonly kind: BodyKind;
  readonly taskId: string | null;
  readonly contextId: string | null;
  readonly artifactId: string | null;
  /** Whether a stream may end with this body. */
  readonly final: boolean;
  /** The body's ids and states, without its content. */
  readonly head: BodyHead;
}

export function admitted({ id, codes }: Promoted, head: BodyHead, duplicate: boolean): Admitted {
  const { kind, taskId, contextId, final, chunk } = head;
  return {
    outcome: 'PASS',
    id,
    duplicate,
    codes,
    kind,
    taskId,
    contextId,
    artifactId: chunk?.artifactId ?? null,
    final,
    head,
  };
}
