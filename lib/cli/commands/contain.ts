import { type Command, Option } from 'commander';
import { MAX_ANSWER_BYTES, PeerBoundary } from '../../boundary/boundary.js';
import { PeerInvocationError, PeerSuspicionError } from '../../boundary/errors.js';
import { TRUST_DECISIONS, type TrustDecision } from '../../boundary/policy.js';
import { REDACTION_KINDS, type RedactionKind } from '../../boundary/sanitizer.js';
import { readTrustedFile } from '../../evidence/files.js';
import { AirlockError } from '../../json/error.js';
import { type AnswerFlags, addAnswerFlags, answerIn, screenOptionsOf } from '../answer.js';
import { reportRefusal } from '../errors.js';
import { EXIT, escapeForTerminal, positiveInteger, printJson, readInput } from '../io.js';

interface ContainFlags extends AnswerFlags {
  readonly peer: string;
  readonly skill?: string;
  readonly tenant: string;
  readonly onSuspicion: TrustDecision;
  readonly redact?: RedactionKind[];
  readonly keyFile?: string;
  readonly maxBytes: number;
}

function parseKinds(list: string): string[] {
  const kinds = list.toLowerCase().split(/[\s,]+/);
  if (kinds.join() === 'all') return [...REDACTION_KINDS];
  return kinds.join() === 'none' ? [] : kinds;
}

/** As against an option that the boundary refuses, which is wrong usage. */
function isAboutAnswer(error: unknown): boolean {
  if (error instanceof PeerInvocationError || error instanceof PeerSuspicionError) return true;
  return error instanceof AirlockError && error.code === 'invalid_utf8';
}

async function contain(file: string | undefined, flags: ContainFlags): Promise<void> {
  const { peer, skill, tenant, onSuspicion, redact, keyFile, maxBytes, json } = flags;
  const boundary = new PeerBoundary({
    ...(await screenOptionsOf(flags)),
    policy: { onSuspicion },
    redaction: { kinds: redact, key: keyFile === undefined ? undefined : readTrustedFile(keyFile, { secret: true }) },
    maxBytes,
  });
  const bytes = await readInput(file);
  try {
    const content = boundary.contain({ peer, skill, output: answerIn(bytes, flags) }, { tenant });
    if (json) printJson(content);
    // A pipe gets the exact text, whose digest the delimiter carries.
    else process.stdout.write(`${process.stdout.isTTY ? escapeForTerminal(content.text) : content.text}\n`);
    if (content.codes.length > 0) process.exitCode = EXIT.refused;
  } catch (error) {
    if (!isAboutAnswer(error)) throw error;
    if (json && error instanceof PeerSuspicionError) {
      printJson({ codes: error.codes, fields: error.fields, decision: 'refuse' });
      process.exitCode = EXIT.refused;
    } else {
      reportRefusal(error, file, json);
    }
  }
}

export default function define(command: Command): void {
  command
    .argument('[file]', "a peer's answer, as JSON or text (default: standard input)")
    .option('--peer <name>', 'who answered', 'peer')
    .option('--skill <name>', 'the skill that was called')
    .option('--tenant <name>', 'whose pseudonyms to use', 'default')
    .addOption(
      new Option('--on-suspicion <decision>', 'what to do with a flagged answer')
        .choices(TRUST_DECISIONS)
        .default('annotate'),
    )
    .option('--redact <kinds>', `all (the default), none, or some of: ${REDACTION_KINDS.join(',')}`, parseKinds)
    .option('--key-file <file>', 'the secret that keeps pseudonyms stable between runs')
    .option('--max-bytes <count>', 'the largest answer to accept', positiveInteger, MAX_ANSWER_BYTES);
  addAnswerFlags(command).action(contain);
}
