import { setTimeout as sleep } from 'node:timers/promises';
import { hasPostgres, startCluster } from './cluster.js';

export default async function setup(): Promise<() => void> {
  if (!hasPostgres) {
    if (process.env.AIRLOCK_SKIP_NOTHING) throw new Error('PostgreSQL is not installed');
    return () =>
      console.warn(
        'PostgreSQL is not installed, so database tests ran on the embedded database.\n' +
          'Skipped: those that need logins, several connections, a pooler or a server to stop.',
      );
  }
  const cluster = await startCluster({ max_connections: '300' });
  process.env.AIRLOCK_TEST_CLUSTER = cluster.url;
  process.env.AIRLOCK_TEST_CLUSTER_LOG = cluster.logFile;
  // Removing blocks, so the last test process is first given the time to be seen out.
  return () => sleep(1000).then(cluster.remove);
}
