// Cosign's private key files: PKCS#8 in a NaCl secretbox, under a key that scrypt derives from the password.
import { randomBytes, scrypt } from 'node:crypto';
import { Type } from '@sinclair/typebox';
import { AirlockError } from '../json/error.js';
import { defineDocument } from './document.js';
import { writePem } from './pem.js';

/** The second is what cosign wrote before version 2. */
export const COSIGN_KEY_LABELS = ['ENCRYPTED SIGSTORE PRIVATE KEY', 'ENCRYPTED COSIGN PRIVATE KEY'] as const;

const Envelope = defineDocument(
  Type.Object({
    kdf: Type.Object({
      name: Type.Literal('scrypt'),
      // Only the costs that cosign knows, so that a file cannot ask for unbounded work.
      params: Type.Object({
        N: Type.Union([Type.Literal(32768), Type.Literal(65536), Type.Literal(131072)]),
        r: Type.Literal(8),
        p: Type.Literal(1),
      }),
      salt: Type.String(),
    }),
    cipher: Type.Object({ name: Type.Literal('nacl/secretbox'), nonce: Type.String() }),
    ciphertext: Type.String(),
  }),
);

async function loadSodium(): Promise<typeof import('libsodium-wrappers').default> {
  const { default: sodium } = await import('libsodium-wrappers');
  await sodium.ready;
  return sodium;
}

function deriveKey(password: string, salt: Buffer, cost: { N: number; r: number; p: number }): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { ...cost, maxmem: 256 * cost.N * cost.r };
    scrypt(password, salt, 32, options, (error, key) => (error ? reject(error) : resolve(key)));
  });
}

/** Gives the PKCS#8 bytes inside the body of a cosign key file. */
export async function decryptCosignKey(body: Buffer, password: string): Promise<Buffer> {
  const { kdf, cipher, ciphertext } = Envelope.read(body);
  const [sodium, key] = await Promise.all([
    loadSodium(),
    deriveKey(password, Buffer.from(kdf.salt, 'base64'), kdf.params),
  ]);
  try {
    const nonce = Buffer.from(cipher.nonce, 'base64');
    return Buffer.from(sodium.crypto_secretbox_open_easy(Buffer.from(ciphertext, 'base64'), nonce, key));
  } catch {
    throw wrongPassword();
  }
}

/** Gives the text of a cosign key file that holds these PKCS#8 bytes. */
export async function encryptCosignKey(pkcs8: Buffer, password: string): Promise<string> {
  const params = { N: 65536, r: 8, p: 1 } as const;
  const salt = randomBytes(32);
  const nonce = randomBytes(24);
  const [sodium, key] = await Promise.all([loadSodium(), deriveKey(password, salt, params)]);
  const body = Envelope.write({
    kdf: { name: 'scrypt', params, salt: salt.toString('base64') },
    cipher: { name: 'nacl/secretbox', nonce: nonce.toString('base64') },
    ciphertext: Buffer.from(sodium.crypto_secretbox_easy(pkcs8, nonce, key)).toString('base64'),
  });
  return writePem({ label: COSIGN_KEY_LABELS[0], body });
}

export function wrongPassword(): AirlockError {
  return new AirlockError(
    'wrong_password',
    'The private key is encrypted, and the password (by default COSIGN_PASSWORD) does not open it',
  );
}
