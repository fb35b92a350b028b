// The benchmarks record each ratio that has a target, and scripts/draw-chart.ts draws some of them.
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export interface Ratio {
  /** The title of the table that it sums up. */
  readonly table: string;
  readonly what: string;
  readonly ratio: number;
}

const PATH = join(import.meta.dirname, '../../build/ratios.jsonl');

export function recordRatio(ratio: Ratio): void {
  mkdirSync(dirname(PATH), { recursive: true });
  appendFileSync(PATH, `${JSON.stringify(ratio)}\n`);
}

/** Oldest first. */
export function recordedRatios(): Ratio[] {
  const lines = readFileSync(PATH, { encoding: 'utf8', flag: 'a+' }).split('\n');
  return lines.filter((line) => line !== '').map((line) => JSON.parse(line));
}
