import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CARD } from '../../test/cards/fixtures.js';
import { median, QUICK } from '../support/measure.js';
import { printTable } from '../support/report.js';
import { CLI, timeProcess } from './command.js';

const ROUNDS = QUICK ? 1 : 9;
const IMPORT_TARGET_MS = 60;
const COMMANDS = [
  '--help',
  'hash card.json',
  'hash --canonical card.json',
  'canonicalize card.json',
  'screen card.json',
  'contain card.json',
  'sign card.json --key agent.key',
  'verify card.json --key agent.pub',
  'card sign card.json --key agent.key --kid agent',
];

function importMs(): number {
  const script = "const start = performance.now(); await import('a2a-airlock'); console.log(performance.now() - start)";
  return Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: import.meta.dirname }));
}

export function timeStart(folder: string): void {
  writeFileSync(join(folder, 'card.json'), JSON.stringify(CARD));
  timeProcess([CLI, 'keygen', 'agent'], folder);
  const programs = [
    { name: 'node -e 0', words: ['-e', '0'] },
    ...COMMANDS.map((command) => ({ name: `airlock ${command}`, words: [CLI, ...command.split(' ')] })),
  ];
  const rounds = Array.from({ length: ROUNDS }, () => programs.map(({ words }) => timeProcess(words, folder)));
  const msOf = (index: number): number => 1000 * median(rounds.map((round) => round[index] ?? Number.NaN));
  printTable(
    'Commands on a small file, from start to exit',
    ['Command', 'Median', 'Over bare Node.js'],
    programs.map(({ name }, index) => [
      name,
      `${msOf(index).toFixed(0)} ms`,
      `${(msOf(index) - msOf(0)).toFixed(0)} ms`,
    ]),
  );
  const ms = median(Array.from({ length: ROUNDS }, importMs));
  const verdict = ms < IMPORT_TARGET_MS ? 'met' : 'MISSED';
  console.log(`Importing the package: ${ms.toFixed(1)} ms, target ${IMPORT_TARGET_MS} ms: ${verdict}`);
}
