import { closeSync, constants, fstatSync, openSync, readFileSync, type Stats } from 'node:fs';
import { AirlockError } from '../json/error.js';

export interface TrustedFileOptions {
  /** A private key or a password, which must not be readable by everyone. */
  readonly secret?: boolean;
  /** Default 4 MiB. */
  readonly maxBytes?: number;
}

const MAX_FILE_BYTES = 4 * 1024 * 1024;

/** Why someone else could have chosen or read the file's content, if they could. */
function exposure({ mode, uid }: Stats, secret: boolean): string | undefined {
  // Windows has neither owners nor modes of this kind.
  if (process.geteuid === undefined) return undefined;
  if (uid !== 0 && uid !== process.geteuid()) return `belongs to user ${uid}; it must belong to this user or to root`;
  if (mode & (constants.S_IWGRP | constants.S_IWOTH)) return 'can be written by others; run chmod go-w on it';
  if (secret && mode & constants.S_IROTH) return 'is a secret that everyone can read; run chmod o-r on it';
  return undefined;
}

/**
 * Reads a key, a policy or a configuration. Links are followed, as Kubernetes mounts need, and the checks are made on
 * the open file, so that it cannot be swapped between the check and the read.
 */
export function readTrustedFile(path: string, options: TrustedFileOptions = {}): Buffer {
  const { secret = false, maxBytes = MAX_FILE_BYTES } = options;
  let descriptor: number;
  try {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    throw new AirlockError('unreadable_file', `Cannot read ${path}: ${(error as Error).message}`);
  }
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new AirlockError('unreadable_file', `${path} is not a regular file`);
    if (stats.size > maxBytes) throw new AirlockError('too_large', `${path} is over ${maxBytes} bytes`);
    const fault = exposure(stats, secret);
    if (fault !== undefined) throw new AirlockError('untrusted_file', `${path} ${fault}`);
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
