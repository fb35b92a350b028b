import { addon } from './addon.js';

interface HashFunctions {
  sha256(bytes: Uint8Array): string;
}

/** The SHA-256 of exactly these bytes, in lower-case hex. */
export function sha256(bytes: Uint8Array): string {
  return addon<HashFunctions>().sha256(bytes);
}
