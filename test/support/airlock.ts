import { randomUUID } from 'node:crypto';
import { ROLES } from '../../lib/database/database.js';
import { Telemetry } from '../../lib/evidence/telemetry.js';
import { Airlock } from '../../lib/quarantine/airlock.js';
import { settingsOf } from '../../lib/quarantine/setup/config.js';
import { createEphemeralTrust, type EphemeralOptions } from '../../lib/quarantine/setup/ephemeral.js';
import type { Setup } from '../../lib/quarantine/setup/setup.js';
import { createTestDatabase, type TestDatabase } from './database.js';

export const IDENTITY = { tenant: 'acme', source: 'booker', target: 'desk', workScope: 'trip-1' };

export const jsonBytes = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));

/** A bare Message from an agent, with a new id. A string stands for a text part. */
export function message(parts: unknown[] = ['Fare is 42 €'], fields: object = {}): Buffer {
  const all = parts.map((part) => (typeof part === 'string' ? { text: part } : part));
  return jsonBytes({ messageId: randomUUID(), role: 'ROLE_AGENT', parts: all, ...fields });
}

export interface TestAirlock {
  readonly airlock: Airlock;
  readonly database: TestDatabase;
  readonly setup: Setup;
  /** Another process with the same keys and database, but for what is replaced. */
  another(changes?: Partial<Setup>): Promise<Airlock>;
  close(): Promise<void>;
}

/** An airlock with throwaway keys on a test database: a new one, unless one is given. */
export async function openTestAirlock(
  options: Partial<EphemeralOptions> = {},
  given?: TestDatabase,
): Promise<TestAirlock> {
  const database = given ?? (await createTestDatabase());
  const setup: Setup = {
    ...(await createEphemeralTrust({ peers: [IDENTITY], ...options })),
    databases: Object.fromEntries(ROLES.map((role) => [role, database.as(role)])),
    // Test machines are slow and busy, and no test should meet the deadline by chance.
    settings: settingsOf({ settings: { timeout_ms: 60_000 } }, options),
    options,
    telemetry: new Telemetry(),
  };
  const opened: Airlock[] = [];
  async function another(changes: Partial<Setup> = {}): Promise<Airlock> {
    opened.push(await Airlock.from({ load: async () => ({ ...setup, ...changes }), close: async () => {} }));
    return opened.at(-1)!;
  }
  return {
    airlock: await another(),
    database,
    setup,
    another,
    async close() {
      await Promise.all(opened.map((airlock) => airlock.close()));
      if (given === undefined) await database.close();
    },
  };
}
