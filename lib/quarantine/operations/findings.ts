import type { DenialOutcome } from '../../evidence/outcome.js';
import type { State } from '../record.js';
import { type RecordRow, STATES } from './dossier.js';
import type { Census } from './read.js';
import { type Fault, fault } from './reasons.js';

/** Told how many units of a long job are done, and of how many. */
export type Progress = (done: number, total: number) => void;

export interface Report {
  readonly outcome: 'PASS' | DenialOutcome;
  readonly records: number;
  readonly states: Readonly<Record<State, number>>;
  readonly loaded: number;
  /** Tombstones, which are counted in their last state and have no evidence left to check. */
  readonly erased: number;
  readonly faultCount: number;
  /** The first ones. */
  readonly faults: readonly Fault[];
}

const MAX_LISTED_FAULTS = 100;
const WORST_FIRST: readonly DenialOutcome[] = ['FAIL', 'ERROR', 'INSUFFICIENT_DATA'];

export function worstOf(outcomes: ReadonlySet<string>): Report['outcome'] {
  return WORST_FIRST.find((outcome) => outcomes.has(outcome)) ?? 'PASS';
}

/** The totals of a walk over one tenant's records, in bounded memory. */
export class Findings {
  records = 0;
  readonly #states = Object.fromEntries(STATES.map((state) => [state, 0])) as Record<State, number>;
  readonly #faults: Fault[] = [];
  readonly #outcomes = new Set<DenialOutcome>();
  #loaded = 0;
  #erased = 0;
  #faultCount = 0;

  count(record: RecordRow): void {
    this.records++;
    this.#states[record.state]++;
    if (record.loaded_at !== null) this.#loaded++;
    if (record.erased_at !== null) this.#erased++;
  }

  /** A fault of the whole, rather than of one record, is always listed. */
  add(found: Fault): void {
    this.#faultCount++;
    this.#outcomes.add(found.outcome);
    if (found.id === undefined || this.#faults.length < MAX_LISTED_FAULTS) this.#faults.push(found);
  }

  /** Call it after the walk, which also meets the records that committed just after the census. */
  compare({ counted, stored }: Pick<Census, 'counted' | 'stored'>): void {
    const detail = `Ingress counted ${counted} records, and ${stored} are stored`;
    if (counted !== stored) this.add(fault(counted > stored ? 'records_missing' : 'records_uncounted', detail));
    if (this.records < stored)
      this.add(fault('records_missing', `${stored} records are stored, and ${this.records} were read`));
  }

  report(): Report {
    return {
      outcome: worstOf(this.#outcomes),
      records: this.records,
      states: this.#states,
      loaded: this.#loaded,
      erased: this.#erased,
      faultCount: this.#faultCount,
      faults: this.#faults,
    };
  }
}
