import { AirlockError } from '../json/error.js';

const RETRIES_AFTER_A_LOST_RACE = 2;

/**
 * Runs one statement for all the items. If the server refuses it, each half runs by itself, so that one bad item never
 * fails its neighbours. An item that cannot be run gets the database's error in place of a result.
 */
export async function isolateFaults<In, Out>(
  items: readonly In[],
  run: (items: readonly In[]) => Promise<Out[]>,
  retries: number = RETRIES_AFTER_A_LOST_RACE,
): Promise<(Out | AirlockError)[]> {
  if (items.length === 0) return [];
  try {
    return await run(items);
  } catch (error) {
    if (!(error instanceof AirlockError)) throw error;
    if (error.code === 'database_unavailable') return items.map(() => error);
    if (items.length === 1) {
      return error.code === 'database_busy' && retries > 0 ? isolateFaults(items, run, retries - 1) : [error];
    }
    const middle = items.length >> 1;
    return [...(await isolateFaults(items.slice(0, middle), run)), ...(await isolateFaults(items.slice(middle), run))];
  }
}
