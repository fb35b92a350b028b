import { createHmac, hash, pbkdf2Sync, randomBytes } from 'node:crypto';
import { ROLES, type Role } from './database.js';
import { asAdministrator } from './migrate.js';

const SCRAM_ITERATIONS = 4096;

/** What PostgreSQL stores for a password (RFC 7677). Sent in its place, it keeps the password out of the server's log. */
function scramVerifier(password: string): string {
  const salt = randomBytes(16);
  const salted = pbkdf2Sync(password, salt, SCRAM_ITERATIONS, 32, 'sha256');
  const keyOf = (name: string): Buffer => createHmac('sha256', salted).update(name).digest();
  const keys = `${hash('sha256', keyOf('Client Key'), 'base64')}:${keyOf('Server Key').toString('base64')}`;
  return `SCRAM-SHA-256$${SCRAM_ITERATIONS}:${salt.toString('base64')}$${keys}`;
}

/** Makes a login with a random password for each role, and returns their URLs. `tenants` confines them all. */
export function createLogins(adminUrl: string, tenants?: readonly string[]): Promise<Record<Role, string>> {
  // Logins belong to the whole server, so each deployment's have a mark of their own.
  const mark = randomBytes(4).toString('hex');
  return asAdministrator(adminUrl, async (client) => {
    const urls = {} as Record<Role, string>;
    await client.query('BEGIN');
    for (const role of ROLES) {
      const login = `airlock_${role}_${mark}`;
      const password = randomBytes(24).toString('hex');
      await client.query(`CREATE ROLE ${login} LOGIN PASSWORD '${scramVerifier(password)}' IN ROLE airlock_${role}`);
      await client.query(`GRANT CONNECT ON DATABASE ${client.escapeIdentifier(client.database ?? '')} TO ${login}`);
      await client.query('INSERT INTO airlock.logins VALUES ($1, $2)', [login, tenants ?? null]);
      urls[role] = loginUrl(adminUrl, client.database ?? '', login, password);
    }
    await client.query('COMMIT');
    return urls;
  });
}

function loginUrl(adminUrl: string, database: string, login: string, password: string): string {
  // A URL for a Unix socket has no host, and a URL without a host can hold no credentials. Its `host` parameter wins.
  const url = new URL(adminUrl.replace(/^([a-z]+:\/\/)(?:[^/]*@)?(?=\/)/, '$1localhost'));
  url.username = login;
  url.password = password;
  url.pathname = `/${encodeURIComponent(database)}`;
  url.searchParams.delete('user');
  url.searchParams.delete('password');
  return url.href;
}
