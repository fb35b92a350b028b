import type { IncomingMessage } from 'node:http';
import { isName } from '../../quarantine/arguments.js';
import { type AnyDenial, refuse } from '../reasons.js';
import type { Caller } from './call.js';

type Verdict = Caller | AnyDenial | null | undefined;

/** Gives the caller, or nothing to refuse it. A denial that is not a FAIL tells the peer to try again. */
export type Authenticate = (request: IncomingMessage) => Verdict | Promise<Verdict>;

/** Throws DeniedError unless `authenticate` gives a usable caller. */
export async function authenticated(authenticate: Authenticate, request: IncomingMessage): Promise<Caller> {
  let verdict: Verdict;
  try {
    verdict = await authenticate(request);
  } catch {
    throw refuse('authentication_failed');
  }
  if (!verdict) throw refuse('unauthenticated');
  if (typeof verdict === 'object' && 'outcome' in verdict) {
    throw refuse(verdict.outcome === 'FAIL' ? 'unauthenticated' : 'authentication_failed', verdict.reason);
  }
  if (!isName(verdict.tenant) || !isName(verdict.source)) throw refuse('authentication_failed');
  return verdict;
}
