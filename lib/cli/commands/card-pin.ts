import type { KeyObject } from 'node:crypto';
import { type Command, Option } from 'commander';
import { type PinCardOptions, pinAgentCard } from '../../discovery/card/index.js';
import { CARD_POLICY, SUSPICION_ACTIONS } from '../../discovery/card/policy-document.js';
import { readTrustedFile } from '../../evidence/files.js';
import { readPublicKey } from '../../evidence/keys.js';
import { within } from '../../evidence/within.js';
import { AirlockError, parse } from '../../json/index.js';
import { isJsonObject, type JsonObject } from '../../json/value.js';
import { describeDenial } from '../card-denial.js';
import { exitCodeOf, print, printError, readInput, repeatable } from '../io.js';

interface Options extends Pick<PinCardOptions, 'notAfter' | 'onSuspicion'> {
  url: string;
  key?: string[];
  policy?: string;
}

/** A PEM public key, a JWK or a JWK set. */
function readKeys(path: string): (KeyObject | JsonObject)[] {
  const bytes = readTrustedFile(path);
  if (bytes.includes('-----BEGIN')) return [readPublicKey(bytes)];
  const value = bytes.includes('"kty"') ? parse(bytes) : null;
  const jwks = isJsonObject(value) && Array.isArray(value.keys) ? value.keys : [value];
  if (jwks.length > 0 && jwks.every(isJsonObject)) return jwks;
  throw new AirlockError('invalid_key', 'Expected a PEM public key, a JWK or a JWK set, in UTF-8');
}

async function pin(file: string, options: Options): Promise<void> {
  const result = pinAgentCard(await readInput(file), {
    cardUrl: options.url,
    keys: options.key?.flatMap((path) => within(path, () => readKeys(path))),
    into: options.policy === undefined ? undefined : CARD_POLICY.read(await readInput(options.policy)),
    notAfter: options.notAfter,
    onSuspicion: options.onSuspicion,
  });
  process.exitCode = exitCodeOf(result.outcome);
  if (result.outcome !== 'PASS') return printError(describeDenial(result));
  print(JSON.stringify(result.policy, null, 2));
  if (result.rule === 'digest') printError('pinned by digest: any change to the card will be refused');
  if (result.rule === 'pruned') printError('a pruned signature cannot vouch for required_authentication: confirm it');
  if (result.uncovered.length > 0) printError(`not covered by the signature: ${result.uncovered.join(', ')}`);
  if (result.codes.length > 0) printError(`screening found: ${result.codes.join(', ')}`);
}

export default function define(command: Command): void {
  command
    .requiredOption('--url <url>', 'the address that the card is served at')
    .option('--key <file>', "the agent's public key: PEM, JWK or JWK set (default: pin the digest)", repeatable)
    .option('--policy <file>', 'a policy to add the route to; the file is not changed')
    .option('--not-after <time>', "when the policy expires (default: the given policy's, or in 90 days)")
    .addOption(new Option('--on-suspicion <action>', "what to do about the card's findings").choices(SUSPICION_ACTIONS))
    .action(pin);
}
