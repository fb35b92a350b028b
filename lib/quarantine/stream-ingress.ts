// A chunk is screened with the text stored before it, so a stream's events must be stored in the order they came.
// Ingress keeps the order within a batch, but runs several batches at once.
import { Batcher } from '../database/batcher.js';
import { LARGE_BYTES } from './content/source.js';
import type { Pipeline } from './pipeline.js';
import type { Result } from './reasons.js';
import type { Arrival } from './stages/arrival.js';
import { Ingress, type Quarantined } from './stages/ingress.js';

type Stored = Result<Quarantined>;

/** Within a stage's own limits, so that an idle ingress takes each group as one batch. */
const GROUP_LIMITS = { maxItems: 128, maxBytes: LARGE_BYTES, maxLanes: 2 };

const lanes = new WeakMap<Pipeline, Batcher<Arrival, Stored>>();

/** An ingress that stores one batch at a time. All streams share it, and so share statements and signatures. */
function laneOf(pipeline: Pipeline): Batcher<Arrival, Stored> {
  let lane = lanes.get(pipeline);
  if (lane === undefined) {
    const ingress = new Ingress(pipeline.setup);
    let last: Promise<Stored[]> = Promise.resolve([]);
    lane = new Batcher((group) => {
      last = last.then(() => Promise.all(group.map((arrival) => ingress.quarantine(arrival))));
      return last;
    }, GROUP_LIMITS);
    lanes.set(pipeline, lane);
  }
  return lane;
}

/** Quarantines the events of one stream in the order of the calls, which need not wait for each other. */
export function orderedIngress(pipeline: Pipeline): (arrival: Arrival) => Promise<Stored> {
  const lane = laneOf(pipeline);
  let last: Promise<unknown> = Promise.resolve();
  let lastLarge = last;
  return (arrival) => {
    // A large event goes by itself and outside the lane, where it would hold up every other stream.
    const { length } = arrival.raw;
    const stored =
      length < LARGE_BYTES
        ? lastLarge.then(() => lane.add(arrival, length))
        : last.then(() => pipeline.ingress().quarantine(arrival));
    last = stored;
    if (length >= LARGE_BYTES) lastLarge = stored;
    return stored;
  };
}
