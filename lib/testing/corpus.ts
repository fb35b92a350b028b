import type { PeerBoundary } from '../boundary/boundary.js';
import type { PeerContent } from '../boundary/content.js';
import { PeerSuspicionError } from '../boundary/errors.js';
import type { Code } from '../json/screen.js';
import type { PeerCase } from './case.js';
import { HOSTILE_CASES } from './hostile.js';
import { ORDINARY_CASES } from './ordinary.js';

/** Hostile answers that must be flagged, and ordinary ones that must not. */
export const PEER_CORPUS: readonly PeerCase[] = Object.freeze([...HOSTILE_CASES, ...ORDINARY_CASES]);

export interface CorpusOptions {
  /** Chooses which of the boundary's per-peer policies applies. */
  readonly peer?: string;
  readonly tenant?: string;
  /** `PEER_CORPUS` by default. */
  readonly cases?: readonly PeerCase[];
}

export interface CaseResult {
  readonly name: string;
  readonly family: string;
  readonly hostile: boolean;
  readonly codes: readonly Code[];
  readonly decision: PeerContent['decision'] | 'refuse';
}

export interface CorpusReport {
  readonly passed: boolean;
  /** Hostile cases that were not flagged. */
  readonly missed: readonly CaseResult[];
  /** Ordinary cases that were. */
  readonly falsePositives: readonly CaseResult[];
  readonly results: readonly CaseResult[];
}

/** Runs each case through your boundary, with its rules, policy and classifier. Any other error is thrown. */
export async function runCorpus(boundary: PeerBoundary, options: CorpusOptions = {}): Promise<CorpusReport> {
  const { peer = 'corpus', tenant = 'corpus', cases = PEER_CORPUS } = options;
  const results: CaseResult[] = [];
  for (const { name, family, hostile, output } of cases) {
    const { codes, decision } = await boundary.containAsync({ peer, output }, { tenant }).catch(asRefusal);
    results.push({ name, family, hostile, codes, decision });
  }
  const missed = results.filter(({ hostile, codes }) => hostile && codes.length === 0);
  const falsePositives = results.filter(({ hostile, codes }) => !hostile && codes.length > 0);
  return { passed: missed.length + falsePositives.length === 0, missed, falsePositives, results };
}

function asRefusal(error: unknown): Pick<CaseResult, 'codes' | 'decision'> {
  if (!(error instanceof PeerSuspicionError)) throw error;
  return { codes: error.codes, decision: 'refuse' };
}
