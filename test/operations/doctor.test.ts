import { chmodSync, copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasPostgres } from '../support/database.js';
import { deploy, type Site } from './support.js';

async function complaints(site: Site): Promise<Record<string, string>> {
  const { checks, status } = await site.json('doctor');
  expect(status).toBe(checks.some((check: any) => check.status === 'fail') ? 1 : 0);
  return Object.fromEntries(
    checks.filter((check: any) => check.status !== 'ok').map((check: any) => [check.name, check.detail]),
  );
}

const saying = (words: Record<string, RegExp>) =>
  Object.fromEntries(Object.entries(words).map(([name, pattern]) => [name, expect.stringMatching(pattern)]));

describe.skipIf(!hasPostgres)('doctor', () => {
  test('passes what init made, and then names each fault in the files', async () => {
    const site = await deploy();
    const { kernel: _forcedByTheEnvironment, ...rest } = await complaints(site);
    expect(rest).toEqual({});
    copyFileSync(join(site.folder, 'keys/validation.key'), join(site.folder, 'keys/promotion.key'));
    site.edit('policies/ingress.json', () => {});
    expect(await complaints(site)).toMatchObject(
      saying({ keys: /keys\.promotion.*key_mismatch/, policies: /ingress\.json.*pinned/ }),
    );
    chmodSync(site.config, 0o660);
    expect(await complaints(site)).toMatchObject(saying({ configuration: /written by others/ }));
  });

  test('names each fault in the database', async () => {
    const site = await deploy();
    const { databases } = JSON.parse(readFileSync(site.config, 'utf8'));
    const login = (role: string) => new URL(databases[role]).username;
    await site.sql(`GRANT SELECT (raw_message) ON airlock.arrivals TO airlock_assembler;
      GRANT UPDATE (state) ON airlock.records TO airlock_runtime;
      GRANT EXECUTE ON FUNCTION airlock.decide TO airlock_projector;
      REVOKE EXECUTE ON FUNCTION airlock.hold FROM airlock_ingress;
      GRANT airlock_auditor TO ${login('validator')};
      DELETE FROM airlock.logins WHERE login = '${login('promoter')}';
      ALTER TABLE airlock.records DISABLE TRIGGER single_use;
      ALTER TABLE airlock.heads DISABLE ROW LEVEL SECURITY;
      ALTER TABLE airlock.deliveries SET UNLOGGED;
      ALTER DATABASE ${new URL(site.adminUrl).pathname.slice(1)} SET default_transaction_read_only = on`);
    site.edit('airlock.json', (config) => Object.assign(config.databases, { discovery: site.adminUrl }));
    site.edit('operator.json', (config) =>
      Object.assign(config.databases, { auditor: `${config.databases.auditor}_gone` }),
    );
    expect(await complaints(site)).toMatchObject(
      saying({
        server: /read-only/,
        guards: /single_use on records.*off on heads.*deliveries is unlogged/,
        'login assembler': /can read raw_message/,
        'login runtime': /can write to records/,
        'login projector': /can call decide/,
        'login ingress': /cannot call hold/,
        'login validator': /also in the role auditor/,
        'login promoter': /reaches no tenant/,
        'login discovery': /owns the schema/,
        'login auditor': /does not exist/,
      }),
    );
  });
});
