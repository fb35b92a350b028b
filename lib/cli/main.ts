#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { AirlockError } from '../json/error.js';
import { requireLazily } from '../json/package-root.js';
import { reportFailure } from './errors.js';
import { EXIT } from './io.js';

/** A command's file adds its arguments, options and action to the command it is given. */
type Loader = () => Promise<{ default: (command: Command) => void }>;

// Only the file of the command that runs is loaded, so that each starts fast.
const COMMANDS: Readonly<Record<string, readonly [summary: string, load: Loader]>> = {
  // Getting started
  demo: ['Show messages passing the airlock, stage by stage', () => import('./commands/demo.js')],
  init: ['Make keys, signed policies, logins and the schema', () => import('./commands/init.js')],
  policy: ['Sign and pin edited policies', () => import('./commands/policy.js')],
  migrate: ["Bring the database's schema up to date", () => import('./commands/migrate.js')],
  // Text and JSON
  screen: ['Look for prompt injection in text or JSON', () => import('./commands/screen.js')],
  contain: ["Screen, redact and seal a peer's answer", () => import('./commands/contain.js')],
  canonicalize: ['Write JSON in its RFC 8785 form', () => import('./commands/canonicalize.js')],
  hash: ['Print the SHA-256 of files, or of their canonical JSON', () => import('./commands/hash.js')],
  // Agent Cards and discovery
  card: ['Verify, sign, pin or compare an Agent Card', () => import('./commands/card.js')],
  discovery: ['Sign the discovery policies, or resolve an agent', () => import('./commands/discovery.js')],
  // Keys and signatures
  keygen: ['Make a signing key pair', () => import('./commands/keygen.js')],
  sign: ["Sign a file, in cosign's format", () => import('./commands/sign.js')],
  verify: ["Check a file's signature", () => import('./commands/verify.js')],
  // Running a gateway
  doctor: ['Check keys, policies, logins and the database', () => import('./commands/doctor.js')],
  work: ['Take up what a crashed process left in quarantine', () => import('./commands/work.js')],
  list: ["List a tenant's records", () => import('./commands/list.js')],
  show: ['Explain what became of a record', () => import('./commands/show.js')],
  revoke: ['Withdraw a promoted fragment', () => import('./commands/revoke.js')],
  readmit: ["Send a refused message through today's policy", () => import('./commands/readmit.js')],
  reconcile: ['Check that every message is accounted for', () => import('./commands/reconcile.js')],
  sweep: ['Sign expiries, and erase what is past a retention', () => import('./commands/sweep.js')],
  evidence: ["Export a tenant's evidence, or replay it offline", () => import('./commands/evidence.js')],
};

const words = process.argv.slice(2);
// Read here, because a complaint about usage comes before the options are parsed.
const wantsJson = words.find((word) => word === '--json' || word === '--') === '--json';

async function run(): Promise<void> {
  const program = new Command('airlock')
    .description("Lets a peer agent's words reach a model only as verified, screened, sealed, untrusted data.")
    .version(requireLazily('a2a-airlock/package.json').version)
    .addHelpText('after', '\nExit codes: 0 passed, 1 refused or flagged, 2 wrong usage or could not tell.')
    .exitOverride();
  if (wantsJson) {
    program.configureOutput({
      outputError: (text) => reportFailure(new AirlockError('invalid_argument', text.trim()), true),
    });
  }
  const wanted = words.find((word) => Object.hasOwn(COMMANDS, word));
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary).description(summary);
    if (name === wanted) (await load()).default(command);
  }
  await program.parseAsync(words, { from: 'user' });
}

function report(error: unknown): void {
  if (!(error instanceof CommanderError)) reportFailure(error, wantsJson);
  // Commander has already printed the help or the complaint.
  else process.exitCode = error.exitCode === 0 ? EXIT.pass : EXIT.error;
}

// A reader that has seen enough, such as `head`, closes the pipe. The command did not finish, so it did not pass.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') reportFailure(error, false);
  process.exit(process.exitCode || EXIT.error);
});

run().catch(report);
