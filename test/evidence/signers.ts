import { generateKeyPairSync, sign } from 'node:crypto';
import { generateKeyPair, Keyring, openSigner, readPublicKey, type Signer } from '../../lib/evidence/keys.js';

export async function newKey() {
  const pair = generateKeyPair();
  const publicKey = readPublicKey(pair.publicPem);
  return { ...pair, publicKey, signer: await openSigner(pair.privatePem), keyring: new Keyring([publicKey]) };
}

/** A Signer as a user would write one for a KMS. `answer` stands for the network. */
export function remoteSigner(answer: (signature: Buffer) => Promise<Uint8Array>) {
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signer: Signer = { publicKey, sign: (payload) => answer(sign('sha256', payload, privateKey)) };
  return { signer, keyring: new Keyring([publicKey]) };
}

export const KEY_KINDS = {
  'P-256': () => generateKeyPairSync('ec', { namedCurve: 'P-256' }),
  'P-384': () => generateKeyPairSync('ec', { namedCurve: 'P-384' }),
  'P-521': () => generateKeyPairSync('ec', { namedCurve: 'P-521' }),
  Ed25519: () => generateKeyPairSync('ed25519'),
  RSA: () => generateKeyPairSync('rsa', { modulusLength: 2048 }),
};

export const withCode = (code: string) => ({ name: 'AirlockError', code });
