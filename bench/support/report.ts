import { cpus } from 'node:os';
import { activeKernel } from 'a2a-airlock';
import type { Input } from './inputs.js';
import { geometricMean, measure, QUICK } from './measure.js';
import { recordRatio } from './ratios.js';

let lastTable = '';

export function printMachine(): void {
  console.log(`${cpus()[0]?.model}, ${cpus().length} cores, Node ${process.version}, kernel ${activeKernel()}`);
  if (QUICK) console.log('AIRLOCK_BENCH_QUICK is set, so these figures mean nothing.');
}

/** Prints Markdown, with the first column to the left and the rest to the right. */
export function printTable(title: string, header: readonly string[], rows: readonly (readonly string[])[]): void {
  lastTable = title;
  const widths = header.map((name, column) => Math.max(3, name.length, ...rows.map((row) => row[column]?.length ?? 0)));
  const line = (cells: readonly string[]): string =>
    `| ${widths.map((width, column) => (cells[column] ?? '')[column === 0 ? 'padEnd' : 'padStart'](width)).join(' | ')} |`;
  const rule = widths.map((width, column) => (column === 0 ? '-'.repeat(width) : `${'-'.repeat(width - 1)}:`));
  console.log(`\n### ${title}\n\n${[header, rule, ...rows].map(line).join('\n')}\n`);
}

export const formatRatio = (ratio: number): string => `${ratio.toFixed(2)}×`;
export const formatThroughput = (bytes: number, seconds: number): string =>
  `${(bytes / seconds / 1e6).toFixed(0)} MB/s`;

/** Sums up the table printed last, and records the ratio for the chart. */
export function printTarget(what: string, ratio: number, target: number): void {
  if (!QUICK) recordRatio({ table: lastTable, what, ratio });
  console.log(`${what}: ${formatRatio(ratio)}, target ${target}×: ${ratio >= target ? 'met' : 'MISSED'}`);
}

export interface Rival {
  readonly name: string;
  /** With several ways to do the job, the fastest on each input counts. */
  readonly ways: readonly ((bytes: Buffer) => unknown)[];
  /** The least ratio wanted: as a geometric mean, and on every input. */
  readonly target?: { readonly mean?: number; readonly each?: number };
}

export interface Comparison {
  readonly title: string;
  readonly ours: (bytes: Buffer) => unknown;
  readonly rivals: readonly Rival[];
  /** Throws unless the two results agree. It runs for every input and rival before any timing. */
  readonly check: (ours: unknown, theirs: unknown, rival: Rival) => void;
}

/** Times ours beside each rival on every input, and prints a table of ratios and the targets. */
export function compare({ title, ours, rivals, check }: Comparison, inputs: readonly Input[]): void {
  for (const { bytes } of inputs) {
    for (const rival of rivals) for (const way of rival.ways) check(ours(bytes), way(bytes), rival);
  }
  const results = inputs.map(({ name, bytes }) => {
    const ways = rivals.flatMap((rival) =>
      rival.ways.map((way, index) => [`${rival.name} ${index}`, () => way(bytes)]),
    );
    const seconds = measure<string>({ ours: () => ours(bytes), ...Object.fromEntries(ways) });
    const of = (contender: string): number => seconds[contender] ?? Number.NaN;
    const theirs = rivals.map((rival) => Math.min(...rival.ways.map((_, index) => of(`${rival.name} ${index}`))));
    return { name, size: bytes.length, ours: of('ours'), theirs };
  });
  const ratios = rivals.map((_, index) => results.map((result) => (result.theirs[index] ?? Number.NaN) / result.ours));

  printTable(
    title,
    ['Input', 'a2a-airlock', ...rivals.flatMap(({ name }) => [name, 'Ratio'])],
    [
      ...results.map(({ name, size, ours, theirs }) => [
        name,
        formatThroughput(size, ours),
        ...theirs.flatMap((seconds) => [formatThroughput(size, seconds), formatRatio(seconds / ours)]),
      ]),
      ['Geometric mean', '', ...ratios.flatMap((column) => ['', formatRatio(geometricMean(column))])],
    ],
  );
  for (const [index, { name, target }] of rivals.entries()) {
    const column = ratios[index] ?? [];
    if (target?.mean) printTarget(`Geometric mean against ${name}`, geometricMean(column), target.mean);
    if (target?.each) printTarget(`Worst input against ${name}`, Math.min(...column), target.each);
  }
}
