// What the configuration files of the pipeline and of discovery have in common.
import type { KeyObject } from 'node:crypto';
import { dirname, resolve } from 'node:path';
import { type Static, Type } from '@sinclair/typebox';
import type { Document } from './document.js';
import { readTrustedFile, type TrustedFileOptions } from './files.js';
import { Keyring, openSigner, readPublicKey, type Signer } from './keys.js';
import type { PolicySource } from './policy.js';
import { within } from './within.js';

const Text = Type.String({ minLength: 1 });

/** The key files of one stage, and the ids of its revoked keys. */
export const KeyFiles = Type.Object(
  { private: Type.Optional(Text), public: Type.Array(Text, { minItems: 1 }), revoked: Type.Optional(Type.Array(Text)) },
  { additionalProperties: false },
);

interface PolicyFiles {
  readonly path: string;
  /** Default: `path` and `.bundle`. */
  readonly bundle?: string;
  readonly sha256: string;
}

/** A path in a configuration is relative to that file. */
export function beside(configPath: string, path: string): string {
  return resolve(dirname(configPath), path);
}

export function readDocumentFile<Value>(document: Document<Value>, path: string, options?: TrustedFileOptions): Value {
  return within(path, () => document.read(readTrustedFile(path, options)));
}

export function readKeyring(files: Static<typeof KeyFiles>, configPath: string): Keyring {
  const paths = files.public.map((path) => beside(configPath, path));
  return new Keyring(paths.map(readPublicKeyFile), files.revoked);
}

export function readPublicKeyFile(path: string): KeyObject {
  return within(path, () => readPublicKey(readTrustedFile(path)));
}

export function openKeyFile(path: string, password?: string): Promise<Signer> {
  return within(path, async () => openSigner(readTrustedFile(path, { secret: true }), { password }));
}

export function readPolicyFiles(files: PolicyFiles, configPath: string, publicKey: Keyring): PolicySource {
  const { path, bundle = `${path}.bundle`, sha256 } = files;
  const read = (file: string): Buffer => readTrustedFile(beside(configPath, file));
  return { policy: read(path), bundle: read(bundle), publicKey, sha256 };
}
