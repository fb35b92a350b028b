import { resolve } from 'node:path';
import type { Command } from 'commander';
import { Airlock } from '../../quarantine/airlock.js';
import type { Denial } from '../../quarantine/reasons.js';
import { DEMO_MESSAGES, type DemoMessage } from '../demo-messages.js';
import { EXIT, escapeLine, inputName, print, readInput } from '../io.js';

const IDENTITY = { tenant: 'acme', source: 'booker', target: 'desk', workScope: 'trip-1' };

function show(stage: string, outcome: string, detail: string): void {
  print(`  ${stage.padEnd(11)}${outcome.padEnd(5)} ${detail}`);
}

function refused(stage: string, { outcome, reason, detail }: Denial): number {
  show(stage, outcome, `${reason}: ${detail}`);
  return outcome === 'ERROR' ? EXIT.error : EXIT.pass;
}

/** Does what `admit` and `loadForContext` do, one stage at a time. Gives the exit code. */
async function pass(airlock: Airlock, bytes: Buffer, deliveryId: string): Promise<number> {
  const held = await airlock.quarantine(bytes, IDENTITY, { deliveryId });
  if (held.outcome !== 'PASS') return refused('quarantine', held);
  const { id } = held;
  show('quarantine', 'PASS', `${bytes.length} exact bytes held under a signed receipt, as ${id}`);

  const projected = await airlock.project(id, IDENTITY);
  if (projected.outcome !== 'PASS') return refused('project', projected);
  const { projection, redactions } = JSON.parse(Buffer.from(projected.projection.payload).toString());
  const counts = Object.entries<string[]>(projection).map(([field, items]) => `${field}: ${items.length}`);
  show('project', 'PASS', counts.join(', ') + (redactions.length > 0 ? `; redacted ${redactions.join(', ')}` : ''));

  const validated = await airlock.validate(id, IDENTITY, projected);
  if (validated.outcome !== 'PASS') return refused('validate', validated);
  show(
    'validate',
    validated.verdict,
    validated.codes.length > 0 ? `found ${validated.codes.join(', ')}` : 'found nothing',
  );

  const promoted = await airlock.promote(id, IDENTITY, { ...projected, ...validated });
  if (promoted.outcome !== 'PASS') return refused('promote', promoted);
  show('promote', 'PASS', 'peer_untrusted, with no authority');

  const loaded = await airlock.loadForContext(id, IDENTITY);
  if (loaded.outcome !== 'PASS') return refused('load', loaded);
  show('load', 'PASS', `for ${IDENTITY.target} in ${IDENTITY.workScope}; the model reads:`);
  print(`\n${loaded.text}\n`);

  const again = await airlock.loadForContext(id, IDENTITY);
  if (again.outcome === 'PASS') show('load again', 'PASS', 'released a second time');
  else refused('load again', again);
  return again.outcome === 'PASS' ? EXIT.error : EXIT.pass;
}

async function demo(files: string[]): Promise<void> {
  // npm runs scripts in the package's folder, and the user's paths are relative to where they typed them.
  const base = process.env.npm_lifecycle_event === 'start' ? (process.env.INIT_CWD ?? '.') : '.';
  const messages: DemoMessage[] = files.length === 0 ? [...DEMO_MESSAGES] : [];
  for (const file of files) {
    messages.push({
      title: escapeLine(inputName(file)),
      bytes: await readInput(file === '-' ? file : resolve(base, file)),
    });
  }

  const airlock = await Airlock.ephemeral({ peers: [IDENTITY] });
  print(`Messages from ${IDENTITY.source} to ${IDENTITY.target}, on a database in memory, with throwaway keys.`);
  let worst: number = EXIT.pass;
  for (const [index, { title, bytes }] of messages.entries()) {
    print(`\n${index + 1}. ${title}`);
    // Each file is a delivery of its own, even if two share a message id.
    worst = Math.max(worst, await pass(airlock, bytes, String(index)));
  }
  await airlock.close();
  // A refusal is what the demo is there to show, so only a call that could not tell is a failure.
  process.exitCode = worst;
}

export default function define(command: Command): void {
  command.argument('[files...]', 'A2A bodies of your own, or - for standard input').action(demo);
}
