export type SqlValue = string | number | boolean | Date | Buffer | null | readonly SqlValue[];

/** One login's connections. Each call is one statement and one transaction, so a pooler may sit in between. */
export interface Database {
  /** Throws an AirlockError whose code is a `DatabaseFault`, and whose message holds none of the values. */
  query<Row>(sql: string, values?: readonly SqlValue[]): Promise<Row[]>;
  close(): Promise<void>;
}

/** Each is the PostgreSQL role `airlock_<name>`, which can do its own step and nothing else. */
export const ROLES = [
  'ingress',
  'projector',
  'validator',
  'promoter',
  'assembler',
  'runtime',
  'discovery',
  'operator',
  'auditor',
] as const;
export type Role = (typeof ROLES)[number];
