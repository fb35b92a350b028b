import { AirlockError } from '../json/error.js';

export type DatabaseFault =
  'database_unavailable' | 'database_busy' | 'database_denied' | 'database_error' | 'read_back_mismatch';

/** By SQLSTATE, or by its two-character class. */
const FAULTS: Readonly<Record<string, readonly [DatabaseFault, string]>> = {
  XX001: ['read_back_mismatch', 'what the database stored differs from what was sent'],
  '42501': ['database_denied', 'this login may not do that, or may not reach that tenant'],
  '3F000': ['database_unavailable', 'the database has no airlock schema; run `airlock migrate`'],
  '42P01': ['database_unavailable', 'a table of the airlock schema is missing; run `airlock migrate`'],
  '3D000': ['database_unavailable', 'the database does not exist'],
  '25006': ['database_unavailable', 'the database is read-only'],
  '55P03': ['database_unavailable', 'another transaction held a lock for too long'],
  '40': ['database_busy', 'the statement lost a race'],
  '28': ['database_unavailable', 'the database refused the login'],
  '08': ['database_unavailable', 'the connection failed'],
  '53': ['database_unavailable', 'the database is out of connections, memory or disk'],
  '57': ['database_unavailable', 'the database is starting, stopping or cancelled the statement'],
};

/** Keeps only the error's code, because a server's message can quote the values it was sent. */
export function toDatabaseFault(error: unknown): AirlockError<DatabaseFault> {
  const { code, severity } = error as { code?: string; severity?: string };
  if (severity === undefined || code === undefined) {
    return new AirlockError('database_unavailable', `the database did not answer (${code ?? 'closed or timed out'})`);
  }
  const [fault, cause] = FAULTS[code] ?? FAULTS[code.slice(0, 2)] ?? ['database_error', 'the statement failed'];
  return new AirlockError(fault, `${cause} (SQLSTATE ${code})`);
}
