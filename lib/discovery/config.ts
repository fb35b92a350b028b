import type { Database } from '../database/database.js';
import { requireCurrentSchema } from '../database/migrate.js';
import { connectPostgres } from '../database/postgres.js';
import { checkSigner, Keyring, type Signer } from '../evidence/keys.js';
import { AirlockError } from '../json/error.js';
import { openConfigFile } from './config-file.js';
import type { DeciderParts } from './decider.js';
import { Fetcher, type FetcherOptions } from './fetch/fetcher.js';
import { type DiscoveryPolicies, loadTrust } from './trust.js';

export interface DiscoveryOptions extends DiscoveryPolicies, Pick<FetcherOptions, 'lookup' | 'clientCertificate'> {
  /** Signs the decisions. */
  readonly signer: Signer;
  /** A PostgreSQL URL, or connections that the caller closes. The login needs the role `airlock_discovery`. */
  readonly database: string | Database;
}

/** What a program may give in place of the configuration file, such as a signer in a KMS. */
export interface DiscoveryOverrides extends Partial<Omit<DiscoveryOptions, keyof DiscoveryPolicies>> {
  /** Of the discovery key's file. Default: `COSIGN_PASSWORD`. */
  readonly password?: string;
}

export interface Parts extends DeciderParts {
  close(): Promise<void>;
}

function missing(part: string): never {
  throw new AirlockError('invalid_argument', `Discovery has no ${part}`);
}

async function checkLogin(database: Database): Promise<void> {
  await requireCurrentSchema(database);
  const [row] = await database.query<{ allowed: boolean }>(
    "SELECT pg_has_role('airlock_discovery', 'USAGE') AS allowed",
  );
  if (!row?.allowed) throw new AirlockError('database_denied', 'The login lacks the role airlock_discovery');
}

export async function openParts(source: string | DiscoveryOptions, overrides: DiscoveryOverrides): Promise<Parts> {
  const given = typeof source === 'string' ? overrides : source;
  const options = typeof source === 'string' ? await openConfigFile(source, overrides) : source;
  if (!options?.profile) missing('profile');
  const signer = options.signer ?? missing('signer');
  const login = given.database ?? options.database ?? missing('database');
  const { lookup, clientCertificate } = given;
  const trust = loadTrust(options);
  await checkSigner(signer, new Keyring([signer.publicKey]));
  const fetcher = new Fetcher({ ...trust.fetch, lookup, clientCertificate });
  const database = typeof login === 'string' ? connectPostgres(login) : login;
  const close = async (): Promise<void> => (database === login ? undefined : database.close());
  try {
    await checkLogin(database);
  } catch (error) {
    await close();
    throw error;
  }
  return { trust, fetcher, signer, database, close };
}
