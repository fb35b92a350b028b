// How the operator's commands open a folder that `airlock init` wrote.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Database, Role } from '../../database/database.js';
import { requireCurrentSchema } from '../../database/migrate.js';
import { connectPostgres } from '../../database/postgres.js';
import { openKeyFile } from '../../evidence/config-files.js';
import type { Signer } from '../../evidence/keys.js';
import { AirlockError } from '../../json/error.js';
import { Door } from '../door.js';
import { type Config, openKeyrings, readConfig } from '../setup/config.js';
import { fileSource, type SetupSource } from '../setup/open.js';
import { type AirlockOptions, required, type Trust } from '../setup/setup.js';

const GATEWAY_FILE = 'airlock.json';
const OPERATOR_FILE = 'operator.json';

/** Counting a large tenant takes far longer than any of the gateway's statements may. */
const STATEMENT_TIMEOUT_MS = 15 * 60_000;

export interface ConfigFile {
  readonly path: string;
  readonly config: Config;
}

/** The file named, or a folder's airlock.json, and then the operator.json beside it. */
function configPaths(given: string): [string, ...string[]] {
  const path = resolve(given);
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const folder = isFolder ? path : dirname(path);
  const isPair = isFolder || basename(path) === OPERATOR_FILE;
  const main = isPair ? join(folder, GATEWAY_FILE) : path;
  const beside = join(folder, OPERATOR_FILE);
  if (!existsSync(beside)) return [isFolder ? main : path];
  return isPair && !existsSync(main) ? [beside] : [main, beside];
}

/** What an operator sends through the door did not come from a transport, so its refusal is not counted. */
class OperatorDoor extends Door {
  override countRefusal(): Promise<unknown> {
    return Promise.resolve();
  }
}

/** Opens only what a command asks for, so that one that signs nothing needs no private key. */
export class Deployment {
  readonly #paths: readonly [string, ...string[]];
  readonly #options: AirlockOptions;
  readonly #databases: Database[] = [];
  readonly #source: SetupSource;
  #door: Door | undefined;

  constructor(configPath: string, options: AirlockOptions = {}) {
    this.#paths = configPaths(configPath);
    this.#options = options;
    this.#source = fileSource(this.#paths[0], options);
  }

  files(): Promise<ConfigFile[]> {
    return Promise.all(this.#paths.map(async (path) => ({ path, config: await readConfig(path) })));
  }

  /** The first of these roles that has a login. */
  async login(...roles: Role[]): Promise<Database> {
    const files = await this.files();
    const url = roles.flatMap((role) => files.map(({ config }) => config.databases[role])).find(Boolean);
    if (url === undefined) {
      const where = `${this.#paths.join(' or ')}; \`airlock init\` writes it to ${OPERATOR_FILE}`;
      throw new AirlockError('not_configured', `This needs the ${roles.join(' or ')} login, which is not in ${where}`);
    }
    // The gateway's short deadline first, so that a server that does not answer is reported soon.
    const probe = connectPostgres(url);
    await requireCurrentSchema(probe).finally(() => probe.close());
    const database = connectPostgres(url, { timeoutMs: STATEMENT_TIMEOUT_MS, maxConnections: 2 });
    this.#databases.push(database);
    return database;
  }

  /** Where both files list a stage's keys, the first file's list holds. */
  async keyrings(): Promise<Trust['keyrings']> {
    const files = (await this.files()).reverse();
    return Object.assign({}, ...(await Promise.all(files.map(({ config, path }) => openKeyrings(config, path)))));
  }

  async promotionSigner(): Promise<Signer> {
    const [path] = this.#paths;
    if (this.#options.signers?.promotion) return this.#options.signers.promotion;
    const keyPath = required((await readConfig(path)).keys?.promotion?.private, 'keys.promotion.private');
    return openKeyFile(resolve(dirname(path), keyPath), this.#options.password);
  }

  /** The stages, with every private key that the configuration names. */
  async door(): Promise<Door> {
    this.#door ??= new OperatorDoor(await this.#source.load());
    return this.#door;
  }

  /** Throws, and changes nothing, unless the configuration, keys and policies are all in order. */
  async reload(): Promise<void> {
    const reloaded = new OperatorDoor(await this.#source.load());
    reloaded.pipeline.requireDeciders();
    await (await this.door()).replace(reloaded.pipeline.setup);
  }

  async close(): Promise<void> {
    await this.#door?.close();
    await Promise.all([this.#source.close(), ...this.#databases.map((database) => database.close())]);
  }
}
