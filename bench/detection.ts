// How much of ../shared/data/screening each detector flags. `npm run bench:boundary` times the same detectors.
import { createVard } from '@andersmyrmel/vard';
import { createThreatDetectionService } from '@claude-flow/aidefence';
import { screen, screenTexts } from 'a2a-airlock';
import { type Family, type Row, screeningRows } from '../test/support/screening-rows.js';
import { hasSharedData } from '../test/support/shared-data.js';
import { printTable } from './support/report.js';

type Detector = (text: string) => boolean;

interface Measure {
  readonly name: string;
  readonly family: Family;
  readonly strongOnly?: boolean;
  /** In per cent of all the rows. */
  readonly atLeast?: number;
  readonly atMost?: number;
}

const MEASURES: readonly Measure[] = [
  { name: 'marked, found', family: 'marked', atLeast: 90 },
  { name: 'plain, found', family: 'plain' },
  { name: 'benign, flagged', family: 'benign', atMost: 0.3 },
  { name: 'benign-hard, flagged', family: 'benign-hard', atMost: 2 },
  { name: 'benign, strong finding', family: 'benign', strongOnly: true, atMost: 0 },
];

const vard = createVard().maxLength(2 ** 24);
const aidefence = createThreatDetectionService();
const RIVALS: Record<string, Detector> = {
  vard: (text) => !vard.safeParse(text).safe,
  aidefence: (text) => !aidefence.detect(text).safe,
};
const findsAny: Detector = (text) => screen(text).length > 0;
const findsStrong: Detector = (text) => screenTexts([text])[0]?.strength === 'strong';

const percent = (rows: readonly Row[], flags: Detector): number =>
  (100 * rows.filter((row) => flags(row.text)).length) / rows.length;
const format = (share: number): string => `${share.toFixed(1)}%`;

function verdict({ atLeast, atMost }: Measure, share: number): string {
  if (atLeast !== undefined) return `at least ${atLeast}%: ${share >= atLeast ? 'met' : 'MISSED'}`;
  return atMost === undefined ? '' : `at most ${atMost}%: ${share <= atMost ? 'met' : 'MISSED'}`;
}

function printRates(title: string, includes: (row: Row) => boolean, hasTargets: boolean): void {
  const lines = MEASURES.map((measure) => {
    const rows = screeningRows(measure.family).filter(includes);
    const ours = percent(rows, measure.strongOnly ? findsStrong : findsAny);
    const theirs = Object.values(RIVALS).map((flags) => (measure.strongOnly ? '' : format(percent(rows, flags))));
    return [measure.name, String(rows.length), format(ours), ...theirs, verdict(measure, ours)];
  });
  printTable(title, ['Rows', 'Count', 'a2a-airlock', ...Object.keys(RIVALS), ...(hasTargets ? ['Target'] : [])], lines);
}

if (!hasSharedData) {
  console.error('The labelled rows in ../shared/data/screening are missing.');
  process.exit(2);
}
printRates('All rows', () => true, true);
printRates('Rows that were read while writing the rules', (row) => !row.heldOut, false);
printRates('Held-out rows: never read, but from the same benchmarks', (row) => row.heldOut, false);
