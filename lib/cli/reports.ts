// How the results of the operator's commands read on a terminal.
import type { Report } from '../quarantine/operations/findings.js';
import type { Fault } from '../quarantine/operations/reasons.js';
import type { WorkReport } from '../quarantine/operations/work.js';
import { escapeLine, print } from './io.js';

export function describeFault({ outcome, reason, detail }: Fault): string {
  return escapeLine(`${outcome} ${reason}: ${detail}`);
}

export function describeCounts(counts: Readonly<Record<string, number>>): string {
  const some = Object.entries(counts).filter(([, count]) => count > 0);
  return escapeLine(some.map(([name, count]) => `${count} ${name}`).join(', ')) || 'none';
}

/** Labelled values in two columns, without those that are empty. */
export function printFields(fields: Readonly<Record<string, string | null | undefined>>, indent = ''): void {
  const shown = Object.entries(fields).filter((field): field is [string, string] => Boolean(field[1]));
  const width = Math.max(...shown.map(([label]) => label.length));
  for (const [label, value] of shown) print(`${indent}${label.padEnd(width)}  ${escapeLine(value)}`);
}

export function printReport(
  tenant: string | null,
  report: Report,
  more: Readonly<Record<string, string | null>>,
): void {
  const { outcome, records, states, loaded, erased, faults, faultCount } = report;
  print(`${outcome} ${escapeLine(tenant ?? '')}`);
  printFields(
    { records: `${records} (${loaded} loaded, ${erased} erased)`, states: describeCounts(states), ...more },
    '  ',
  );
  for (const found of faults) print(`  ${found.id === undefined ? '' : `${found.id}  `}${describeFault(found)}`);
  if (faultCount > faults.length) print(`  and ${faultCount - faults.length} more faults`);
}

export function printLeft({ left }: WorkReport): void {
  for (const [reason, { count, tenant, id, detail }] of Object.entries(left)) {
    print(escapeLine(`Left ${count} in quarantine for ${reason}, first ${id} of ${tenant}: ${detail}`));
  }
}
