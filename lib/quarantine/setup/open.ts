import { type Database, ROLES, type Role } from '../../database/database.js';
import { openEmbedded } from '../../database/embedded.js';
import { requireCurrentSchema } from '../../database/migrate.js';
import { connectPostgres } from '../../database/postgres.js';
import { Telemetry } from '../../evidence/telemetry.js';
import { openTrust, readConfig, settingsOf } from './config.js';
import { createEphemeralTrust, type EphemeralOptions } from './ephemeral.js';
import type { AirlockOptions, Setup } from './setup.js';

/** Where an airlock's setup comes from, at first and on each reload. */
export interface SetupSource {
  load(): Promise<Setup>;
  close(): Promise<void>;
}

export function fileSource(configPath: string, options: AirlockOptions): SetupSource {
  const telemetry = new Telemetry();
  // Kept across reloads, so that work in flight keeps its connections. A pool that falls idle closes them by itself.
  const pools = new Map<string, Database>();

  async function load(): Promise<Setup> {
    const config = await readConfig(configPath);
    const trust = await openTrust(config, configPath, options);
    const settings = settingsOf(config, options);
    const limits = { timeoutMs: settings.timeout_ms, maxConnections: settings.max_connections };
    const databases: Partial<Record<Role, Database>> = {};
    for (const [role, url] of Object.entries(config.databases) as [Role, string][]) {
      const key = JSON.stringify([url, limits]);
      databases[role] = pools.get(key) ?? connectPostgres(url, limits);
      pools.set(key, databases[role]);
    }
    const [first] = Object.values(databases);
    if (first !== undefined) await requireCurrentSchema(first);
    return { ...trust, databases, settings, options, telemetry };
  }

  return { load, close: async () => void (await Promise.all([...pools.values()].map((pool) => pool.close()))) };
}

export async function ephemeralSource(options: EphemeralOptions): Promise<SetupSource> {
  const trust = await createEphemeralTrust(options);
  const settings = settingsOf({}, options);
  const embedded = await openEmbedded();
  const databases = Object.fromEntries(ROLES.map((role) => [role, embedded.as(role)]));
  const setup = { ...trust, databases, settings, options, telemetry: new Telemetry() };
  return { load: () => Promise.resolve(setup), close: embedded.close };
}
