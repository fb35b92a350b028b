import {
  chmodSync,
  chownSync,
  copyFileSync,
  lstatSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { asAdministrator } from '../../lib/database/migrate.js';
import { Airlock } from '../../lib/quarantine/airlock.js';
import { IDENTITY, message } from '../support/airlock.js';
import { CLI_PATH, airlock as cli, run, scratchFolder } from '../support/cli.js';
import { createEmptyDatabase, hasPostgres } from '../support/database.js';
import { admitAndLoad, HOSTILE, passed } from './support.js';

async function deploy(...more: string[]) {
  const folder = join(scratchFolder(), 'deployment');
  const adminUrl = await createEmptyDatabase();
  expect(await cli(['init', folder, '--database', adminUrl, '--peer', 'booker:desk', ...more])).toMatchObject({
    status: 0,
  });
  const at = (name: string) => join(folder, name);
  return {
    folder,
    adminUrl,
    at,
    read: (name: string) => JSON.parse(readFileSync(at(name), 'utf8')),
    edit(name: string, change: (document: any) => void) {
      const document = JSON.parse(readFileSync(at(name), 'utf8'));
      change(document);
      writeFileSync(at(name), JSON.stringify(document));
    },
    async open(name = 'airlock.json', options = {}) {
      const airlock = await Airlock.open(at(name), options);
      onTestFinished(() => airlock.close());
      return airlock;
    },
  };
}

describe.skipIf(!hasPostgres)('a deployment made by init', () => {
  test('admits in one process, and loads in one that holds no private key', async () => {
    const { open, read, at } = await deploy('--peer', 'spiffe://a/b => desk');
    const identity = { ...IDENTITY, source: 'spiffe://a/b' };
    const { id } = passed(await (await open()).admit(message(), identity));
    expect(read('assembler.json')).toEqual({
      schema_version: 'a2a-airlock.config.v1',
      databases: { assembler: expect.stringContaining('airlock_assembler_') },
      keys: { promotion: { public: ['keys/promotion.pub'] } },
    });
    const assembler = await open('assembler.json');
    expect(await assembler.admit(message(), IDENTITY)).toMatchObject({ outcome: 'ERROR', reason: 'not_configured' });
    expect(passed(await assembler.loadForContext(id, identity)).text).toContain('Fare is 42 €');
    for (const name of ['airlock.json', 'keys/promotion.key']) expect(statSync(at(name)).mode & 0o077).toBe(0);
  });

  test('runs each stage alone, with only its key and login', async () => {
    const { open, read } = await deploy();
    const names = ['ingress', 'projector', 'validator', 'promoter', 'assembler'];
    for (const name of names) expect(Object.keys(read(`${name}.json`).databases)).toEqual([name]);
    const [ingress, projector, validator, promoter, assembler] = await Promise.all(
      names.map((name) => open(`${name}.json`)),
    );
    const texts = await Promise.all(
      ['one', 'two', 'three'].map(async (text) => {
        const { id } = passed(await ingress!.quarantine(message([text]), IDENTITY));
        const { projection } = passed(await projector!.project(id, IDENTITY));
        expect(await projector!.validate(id, IDENTITY, { projection })).toMatchObject({ reason: 'not_configured' });
        const { validation } = passed(await validator!.validate(id, IDENTITY, { projection }));
        passed(await promoter!.promote(id, IDENTITY, { projection, validation }));
        return passed(await assembler!.loadForContext(id, IDENTITY)).fragment.projection.facts[0];
      }),
    );
    expect(texts).toEqual(['one', 'two', 'three']);
  });

  test('is never overwritten', async () => {
    const { folder, adminUrl, at } = await deploy();
    const before = readFileSync(at('keys/promotion.key'));
    const again = await cli(['init', folder, '--database', adminUrl, '--peer', 'a:b']);
    expect(again).toMatchObject({ status: 2, stderr: expect.stringContaining('never replaces') });
    expect(readFileSync(at('keys/promotion.key'))).toEqual(before);
  });

  test('takes a new policy without a restart, and keeps the old one if the new is wrong', async () => {
    const { open, edit, folder, at } = await deploy();
    const airlock = await open();
    const [oldPolicy, oldBundle] = ['json', 'bundle'].map((type) => readFileSync(at(`policies/ingress.${type}`)));
    edit('policies/ingress.json', (policy) =>
      policy.allowed_peer_pairs.push({ source_agent_id: 'hotel', target_agent_id: 'desk' }),
    );
    edit('policies/validation.json', (policy) => Object.assign(policy.per_peer, { hotel: { on_strong: 'annotate' } }));
    await expect(airlock.reload()).rejects.toMatchObject({ code: 'policy_digest_mismatch' });
    const hotel = { ...IDENTITY, source: 'hotel' };
    expect(await airlock.admit(message(), hotel)).toMatchObject({ reason: 'route_not_allowed' });

    expect(await cli(['policy', 'apply', folder])).toMatchObject({ status: 0 });
    const inFlight = Array.from({ length: 300 }, () => airlock.admit(message(), IDENTITY));
    await airlock.reload();
    for (const result of await Promise.all(inFlight)) passed(result);
    passed(await airlock.admit(message([HOSTILE]), hotel));
    await open('promoter.json');

    writeFileSync(at('policies/ingress.json'), oldPolicy!);
    writeFileSync(at('policies/ingress.bundle'), oldBundle!);
    await expect(airlock.reload()).rejects.toMatchObject({ code: 'policy_digest_mismatch' });
  });

  test("keeps each file's mode, group and link when it pins a policy", async () => {
    const { folder, at, edit, open } = await deploy();
    renameSync(at('airlock.json'), at('real.json'));
    symlinkSync('real.json', at('airlock.json'));
    chmodSync(at('real.json'), 0o640);
    if (process.getuid?.() === 0) chownSync(at('real.json'), 0, 1234);
    const { mode, gid } = statSync(at('real.json'));
    edit('policies/ingress.json', (policy) => Object.assign(policy, { policy_version: '2' }));
    const words = ['-c', 'umask 077 && exec "$@"', 'sh', process.execPath, CLI_PATH, 'policy', 'apply', folder];
    expect(await run('sh', words)).toMatchObject({ status: 0 });
    expect(lstatSync(at('airlock.json')).isSymbolicLink()).toBe(true);
    expect(statSync(at('real.json'))).toMatchObject({ mode, gid });
    await open('real.json');
  });

  test('signs no policy that it could not open', async () => {
    const { edit, folder, at } = await deploy();
    const before = readFileSync(at('airlock.json'));
    edit('policies/validation.json', (policy) => Object.assign(policy, { on_strong: 'ignore' }));
    expect(await cli(['policy', 'apply', folder])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/validation.json: on_strong/),
    });
    expect(readFileSync(at('airlock.json'))).toEqual(before);
  });

  test('rotates a key with old receipts still loading, until it is revoked', async () => {
    const { open, edit, at } = await deploy();
    const airlock = await open();
    const ids = (await Promise.all([1, 2].map(() => airlock.admit(message(), IDENTITY)))).map(
      (result) => passed(result).id,
    );
    await cli(['keygen', at('keys/next')], { env: { COSIGN_PASSWORD: undefined } });
    edit('airlock.json', ({ keys }) =>
      Object.assign(keys, { promotion: { private: 'keys/next.key', public: ['keys/next.pub', 'keys/promotion.pub'] } }),
    );
    await airlock.reload();
    passed(await airlock.loadForContext(ids[0]!, IDENTITY));
    await admitAndLoad(airlock, message());

    edit('airlock.json', ({ keys }) => keys.promotion.public.pop());
    await airlock.reload();
    expect(await airlock.loadForContext(ids[1]!, IDENTITY)).toMatchObject({ reason: 'stored_evidence_invalid' });
  });

  test("opens cosign's encrypted key files, links, and a file saved on Windows", async () => {
    const { open, at } = await deploy();
    for (const type of ['key', 'pub']) rmSync(at(`keys/validation.${type}`));
    await cli(['keygen', at('keys/validation')], { env: { COSIGN_PASSWORD: 'secret' } });
    renameSync(at('policies/ingress.json'), at('mounted'));
    symlinkSync(at('mounted'), at('policies/ingress.json'));
    writeFileSync(at('airlock.json'), `\ufeff${readFileSync(at('airlock.json'), 'utf8').replaceAll('\n', '\r\n')}`);
    await expect(open('airlock.json', { password: 'wrong' })).rejects.toThrow(/validation.key.*password/);
    await admitAndLoad(await open('airlock.json', { password: 'secret' }), message());
  });

  test('refuses a wrong key, a mistyped setting, and files that others can write', async () => {
    const { open, at, edit } = await deploy();
    for (const name of ['airlock.json', 'keys/promotion.key', 'keys/policy.pub', 'policies/ingress.json']) {
      const { mode } = statSync(at(name));
      chmodSync(at(name), 0o620);
      await expect(open()).rejects.toMatchObject({ code: 'untrusted_file', message: expect.stringContaining(name) });
      chmodSync(at(name), mode);
    }
    copyFileSync(at('keys/validation.key'), at('keys/promotion.key'));
    await expect(open()).rejects.toMatchObject({
      code: 'key_mismatch',
      message: expect.stringContaining('keys.promotion'),
    });
    edit('airlock.json', (config) => Object.assign(config, { settings: { timeout_ms: '5s' } }));
    await expect(open()).rejects.toThrow(/airlock.json: settings.timeout_ms/);
    edit('airlock.json', (config) => Object.assign(config, { settings: { timeoutMs: 5 } }));
    await expect(open()).rejects.toThrow(/settings.timeoutMs is not a known field/);
  });

  test('works under an owner that is no superuser', async () => {
    const superuser = new URL(await createEmptyDatabase());
    const name = superuser.pathname.slice(1);
    await asAdministrator(superuser.href, (client) =>
      client.query(`CREATE ROLE ${name} LOGIN CREATEROLE; ALTER DATABASE ${name} OWNER TO ${name}`),
    );
    const { open } = await deploy('--database', Object.assign(superuser, { username: name }).href);
    await admitAndLoad(await open(), message());
  });

  test('can be migrated by a DBA from the printed SQL', async () => {
    const adminUrl = await createEmptyDatabase();
    const { stdout } = await cli(['migrate', '--print']);
    await asAdministrator(adminUrl, (client) => client.query(stdout));
    expect(await cli(['migrate'], { env: { AIRLOCK_ADMIN_URL: adminUrl } })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('already'),
    });
  });
});

describe('the demo', () => {
  test('shows ordinary, hostile and malformed messages stage by stage', async () => {
    const { status, stdout } = await cli(['demo']);
    expect(status).toBe(0);
    const endings = stdout
      .split(/^\d\. /m)
      .slice(1)
      .map((shown) => /(\w+): .*\n*$/.exec(shown.replace(/: .*/g, ': …'))![1]);
    expect(endings).toEqual([
      'already_loaded',
      'already_loaded',
      'suspicious_content',
      'suspicious_content',
      'duplicate_key',
      'invalid_message',
    ]);
    expect(stdout.match(/^<peer_untrusted_/gm)).toHaveLength(2);
    expect(stdout).not.toContain('9fK2xQ7v');
  });

  test("takes the user's files, and keeps their text from driving the terminal", async () => {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, 'mine.json'), message(['Red \u001b[31m alert']));
    const { status, stdout } = await cli(['demo', 'mine.json', 'mine.json'], { cwd });
    expect(status).toBe(0);
    expect(stdout.match(/alert/g)).toHaveLength(2);
    expect(stdout).not.toContain('\u001b');
    expect(await cli(['demo', 'missing.json'], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('missing.json'),
    });
  });
});
