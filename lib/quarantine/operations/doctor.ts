import { type Database, ROLES, type Role } from '../../database/database.js';
import { connectPostgres } from '../../database/postgres.js';
import { activeKernel, supportedKernels } from '../../json/addon.js';
import { AirlockError } from '../../json/error.js';
import { openTrust } from '../setup/config.js';
import type { AirlockOptions, Trust } from '../setup/setup.js';
import type { ConfigFile, Deployment } from './deployment.js';
import { checkGuards, checkLogin, checkServer, type Verdict } from './doctor-database.js';

export interface Check extends Verdict {
  readonly name: string;
}

async function run(name: string, check: () => Verdict | Promise<Verdict>): Promise<Check> {
  try {
    return { name, ...(await check()) };
  } catch (error) {
    if (!(error instanceof AirlockError)) throw error;
    return { name, status: 'fail', detail: `${error.message} (${error.code})` };
  }
}

function checkKernel(): Verdict {
  const [active, best] = [activeKernel(), supportedKernels().at(-1)];
  if (active === best) return { status: 'ok', detail: active };
  return { status: 'warn', detail: `${active}, although this CPU runs ${best}; unset AIRLOCK_KERNEL` };
}

function checkKeys({ keyrings, signers }: Trust): Verdict {
  const owners = new Map<string, string>();
  for (const [name, { keyIds }] of Object.entries(keyrings)) {
    if (keyIds.length === 0) return { status: 'fail', detail: `every ${name} key is revoked` };
    const other = keyIds.map((id) => owners.get(id)).find(Boolean);
    if (other) return { status: 'warn', detail: `${other} and ${name} share a key, so either can sign as the other` };
    for (const id of keyIds) owners.set(id, name);
  }
  return { status: 'ok', detail: `${owners.size} public; signs as ${Object.keys(signers).join(', ') || 'no stage'}` };
}

async function checkTrust({ config, path }: ConfigFile, options: AirlockOptions): Promise<Check[]> {
  const checks: Check[] = [];
  if (config.keys !== undefined) {
    checks.push(await run('keys', async () => checkKeys(await openTrust({ ...config, policies: {} }, path, options))));
  }
  if (config.policies === undefined) return checks;
  // Without the private keys, so that a bad key and a bad pin are each reported for what they are.
  const keys = config.keys?.policy && { policy: config.keys.policy };
  const pins = await run('policies', async () => {
    const { policies } = await openTrust({ ...config, keys, pseudonym_key: undefined }, path, {});
    const pinned = Object.entries(policies).map(([name, { sha256 }]) => `${name} ${sha256.slice(0, 12)}`);
    return { status: 'ok', detail: `signed and pinned: ${pinned.join(', ')}` };
  });
  return [...checks, pins];
}

async function withLogin<Value>(url: string, work: (database: Database) => Promise<Value>): Promise<Value> {
  const database = connectPostgres(url, { maxConnections: 1 });
  return work(database).finally(() => database.close());
}

async function checkDatabase(files: readonly ConfigFile[]): Promise<Check[]> {
  const logins = ROLES.flatMap((role) =>
    files.flatMap(({ config }): [Role, string][] => (config.databases[role] ? [[role, config.databases[role]]] : [])),
  );
  const checks = await Promise.all(
    logins.map(([role, url]) => run(`login ${role}`, () => withLogin(url, (database) => checkLogin(database, role)))),
  );
  const url = (logins[checks.findIndex(({ status }) => status !== 'fail')] ?? logins[0])?.[1];
  if (url === undefined) return [{ name: 'logins', status: 'fail', detail: 'the configuration names no database' }];
  return [
    await run('server', () => withLogin(url, checkServer)),
    await run('guards', () => withLogin(url, checkGuards)),
    ...checks,
  ];
}

/** Checks all that the guarantees rest on, and goes on past what fails. It changes nothing. */
export async function doctor(deployment: Deployment, options: AirlockOptions): Promise<Check[]> {
  const kernel = await run('kernel', checkKernel);
  let files: ConfigFile[] = [];
  const read = await run('configuration', async () => {
    files = await deployment.files();
    return { status: 'ok', detail: files.map(({ path }) => path).join(', ') };
  });
  if (read.status === 'fail') return [kernel, read];
  const trust = await Promise.all(files.map((file) => checkTrust(file, options)));
  return [kernel, read, ...trust.flat(), ...(await checkDatabase(files))];
}
