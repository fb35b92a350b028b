// A batch keeps each item's place from start to end. An item that is denied stays denied, and later steps skip it.
import { type Denial, denialOf, isDenial, type Result } from '../reasons.js';

const isLive = <Item extends object>(result: Result<Item>): result is Item => !isDenial(result);

/** Runs `step` once on all the items that are not denials yet, and puts its answers in their places. */
export async function advance<In extends object, Out>(
  results: readonly Result<In>[],
  step: (live: In[]) => Result<Out>[] | Promise<Result<Out>[]>,
): Promise<Result<Out>[]> {
  const live = results.filter(isLive);
  const answers = live.length === 0 ? [] : await step(live);
  if (live.length === results.length) return answers;
  let next = 0;
  return results.map((result) => (isDenial(result) ? result : (answers[next++] as Result<Out>)));
}

/**
 * `map`, for a step that gets what it needs of its batch as `shared` rather than in a closure. V8 drops a function's
 * optimized code at any full collection that finds no closure of it alive, so one made for each batch would be
 * compiled again and again.
 */
export function each<In, Shared, Out>(
  items: readonly In[],
  step: (item: In, shared: Shared, place: number) => Out,
  shared: Shared,
): Out[] {
  const answers: Out[] = [];
  for (const item of items) answers.push(step(item, shared, answers.length));
  return answers;
}

/** As `each`, for the items that are not denials yet. A throw denies that item alone. */
export function eachLive<In extends object, Shared, Out>(
  results: readonly Result<In>[],
  step: (item: In, shared: Shared, place: number) => Out,
  shared: Shared,
): (Out | Denial)[] {
  const answers: (Out | Denial)[] = [];
  for (const result of results) {
    try {
      answers.push(isDenial(result) ? result : step(result, shared, answers.length));
    } catch (error) {
      answers.push(denialOf(error));
    }
  }
  return answers;
}
