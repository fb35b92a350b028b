import { ADMIT_READ, type Airlock } from '../../quarantine/airlock.js';
import type { Received } from '../read.js';
import { DeniedError, deny, passed } from '../reasons.js';
import { SealedContent, type Turn } from './call.js';
import type { Execution } from './execution.js';
import type { EarlierRun, Executions } from './executions.js';

export type Delivery =
  | { readonly id: string; readonly content: SealedContent; readonly execution: Execution }
  | { readonly id: string; readonly earlier: EarlierRun };

/** Admits a body, claims its one run, and loads it. The claim comes first, so that no load goes unrecorded. */
export async function deliverOnce(
  airlock: Airlock,
  executions: Executions,
  received: Received,
  turn: Turn,
): Promise<Delivery> {
  const { identity } = turn;
  const { dialect, direction } = received.head;
  const admitted = passed(await airlock[ADMIT_READ](received, identity, { dialect, direction }));
  const { id } = admitted;

  const claim = await executions.claim(identity.tenant, id);
  if (claim.status === 'done') return { id, earlier: claim };
  if (claim.status !== 'taken') throw new DeniedError(deny(`execution_${claim.status}`, undefined, id));
  const { execution } = claim;
  const loaded = await airlock.loadForContext(id, identity, { useId: execution.useId });
  if (loaded.outcome !== 'PASS') {
    // An attempt that never ran used up the one load, and the time for repeating it has passed.
    const isSpent = loaded.reason === 'already_loaded';
    execution.end(isSpent ? 'failed' : 'released');
    throw new DeniedError(isSpent ? deny('execution_interrupted', undefined, id) : loaded);
  }
  return { id, content: new SealedContent(admitted, loaded.text, turn, airlock, execution), execution };
}
