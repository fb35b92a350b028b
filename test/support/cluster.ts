import { execFileSync, spawnSync } from 'node:child_process';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

const DEBIAN_ROOT = '/usr/lib/postgresql';

const binFolder = [
  ...(existsSync(DEBIAN_ROOT) ? readdirSync(DEBIAN_ROOT).map((version) => join(DEBIAN_ROOT, version, 'bin')) : [])
    .sort()
    .reverse(),
  ...(process.env.PATH ?? '').split(delimiter),
].find((folder) => existsSync(join(folder, 'initdb')) && existsSync(join(folder, 'pg_ctl')));

export const hasPostgres = binFolder !== undefined && !process.env.AIRLOCK_TEST_EMBEDDED;

/** PostgreSQL and PgBouncer refuse to run as root. */
export function serverUser(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const idOf = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: idOf('-u'), gid: idOf('-g') };
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export interface Cluster {
  /** A superuser's URL for the database `postgres`. */
  readonly url: string;
  readonly logFile: string;
  start(): void;
  stop(mode: 'fast' | 'immediate'): void;
  remove(): void;
}

/** A throwaway server on loopback with PostgreSQL's default settings, but for those given. */
export async function startCluster(settings: Record<string, string> = {}): Promise<Cluster> {
  if (binFolder === undefined) throw new Error('PostgreSQL is not installed');
  const user = serverUser();
  const folder = mkdtempSync(join(tmpdir(), 'airlock-pg-'));
  if (user.uid !== undefined) chownSync(folder, user.uid, user.gid!);
  const data = join(folder, 'data');
  const logFile = join(folder, 'server.log');
  const run = (program: string, ...args: string[]) =>
    execFileSync(join(binFolder, program), ['-D', data, ...args], { ...user, cwd: folder, stdio: 'pipe' });

  const port = await freePort();
  const all = { port, listen_addresses: '127.0.0.1', unix_socket_directories: folder, ...settings };
  const options = Object.entries(all).map(([name, value]) => `-c ${name}=${value}`);
  const start = () => void run('pg_ctl', '-l', logFile, '-o', options.join(' '), '-w', 'start');
  run('initdb', '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync');
  start();

  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    logFile,
    start,
    stop: (mode) => void run('pg_ctl', '-m', mode, '-w', 'stop'),
    remove() {
      spawnSync(join(binFolder, 'pg_ctl'), ['-D', data, '-m', 'immediate', '-w', 'stop'], { ...user, cwd: folder });
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
