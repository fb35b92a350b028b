import { createPrivateKey, createPublicKey, generateKeyPairSync, KeyObject, randomUUID, sign } from 'node:crypto';
import { AirlockError } from '../json/error.js';
import { sha256 } from '../json/index.js';
import { hashFor, isSignedBy } from './algorithm.js';
import { COSIGN_KEY_LABELS, decryptCosignKey, encryptCosignKey, wrongPassword } from './cosign-key.js';
import { type PemBlock, readPem } from './pem.js';

/** A private key, here or in a KMS. */
export interface Signer {
  readonly publicKey: KeyObject;
  /** Hashes and signs the payload. ECDSA signatures are DER, and RSA ones PKCS#1 v1.5. */
  sign(payload: Uint8Array): Uint8Array | Promise<Uint8Array>;
}

const SIGNER_TIMEOUT_MS = 10_000;

/** A new P-256 pair, as PKCS#8 and SPKI. */
export function generateKeyPair(): { privatePem: string; publicPem: string } {
  const { privateKey, publicKey } = generateKeyPairSync('ec', {
    namedCurve: 'P-256',
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    publicKeyEncoding: { type: 'spki', format: 'pem' },
  });
  return { privatePem: privateKey, publicPem: publicKey };
}

/** Rewrites an unencrypted private key as cosign's encrypted file. */
export function encryptPrivateKey(privatePem: string, password: string): Promise<string> {
  return encryptCosignKey(createPrivateKey(privatePem).export({ type: 'pkcs8', format: 'der' }), password);
}

function onlyBlock(pem: string | Uint8Array, kind: 'PUBLIC KEY' | 'PRIVATE KEY'): PemBlock {
  const blocks = readPem(pem);
  const [block, another] = blocks.filter(({ label }) => label.endsWith(kind));
  if (block !== undefined && another === undefined) return block;
  if (blocks.length === 0 && Buffer.from(pem).includes('Proc-Type:')) {
    throw new AirlockError(
      'invalid_key',
      "The key is encrypted in OpenSSL's old form; convert it with openssl pkcs8 -topk8",
    );
  }
  const found = blocks.length === 0 ? 'no PEM block in UTF-8 text' : blocks.map(({ label }) => label).join(' and ');
  throw new AirlockError('invalid_key', `Expected one ${kind} in PEM form, but found ${found}`);
}

/** Reads an SPKI public key. A private key or a certificate is refused. */
export function readPublicKey(pem: string | Uint8Array): KeyObject {
  const { body } = onlyBlock(pem, 'PUBLIC KEY');
  let key: KeyObject;
  try {
    key = createPublicKey({ key: body, format: 'der', type: 'spki' });
  } catch {
    throw new AirlockError(
      'invalid_key',
      'The public key is damaged, or not in SPKI form, which openssl pkey -pubout writes',
    );
  }
  hashFor(key);
  return key;
}

async function readPrivateKey({ label, body }: PemBlock, password: string): Promise<KeyObject> {
  const key = COSIGN_KEY_LABELS.some((known) => known === label) ? await decryptCosignKey(body, password) : body;
  const type = label === 'EC PRIVATE KEY' ? 'sec1' : label === 'RSA PRIVATE KEY' ? 'pkcs1' : 'pkcs8';
  try {
    return createPrivateKey({ key, format: 'der', type, passphrase: password });
  } catch {
    if (label === 'ENCRYPTED PRIVATE KEY') throw wrongPassword();
    throw new AirlockError('invalid_key', "The private key is damaged, or in neither PKCS#8 nor cosign's form");
  }
}

// The signers that openSigner made and tried. Checking each of their signatures would triple its cost.
const localSigners = new WeakSet<Signer>();

/** Opens PKCS#8, encrypted or not, or cosign's encrypted file. The password defaults to `COSIGN_PASSWORD`. */
export async function openSigner(
  pem: string | Uint8Array,
  options: { readonly password?: string | undefined } = {},
): Promise<Signer> {
  const password = options.password ?? process.env.COSIGN_PASSWORD ?? '';
  const privateKey = await readPrivateKey(onlyBlock(pem, 'PRIVATE KEY'), password);
  const hash = hashFor(privateKey);
  const signer = Object.freeze({
    publicKey: createPublicKey(privateKey),
    sign: (payload: Uint8Array) => sign(hash, payload, privateKey),
  });
  await signChecked(signer, probe());
  localSigners.add(signer);
  return signer;
}

/** Not JSON, so that its signature can never pass for a document's. */
function probe(): Buffer {
  return Buffer.from(`a2a-airlock key check ${randomUUID()}`);
}

/** Signs within a deadline, and gives only a signature that the signer's public key verifies. */
export async function signChecked(
  signer: Signer,
  payload: Uint8Array,
  timeoutMs: number = SIGNER_TIMEOUT_MS,
): Promise<Uint8Array> {
  if (localSigners.has(signer)) return signer.sign(payload);
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<'late'>((resolve) => {
    timer = setTimeout(resolve, timeoutMs, 'late');
  });
  let signature: Uint8Array | 'late';
  try {
    signature = await Promise.race([signer.sign(payload), deadline]);
  } catch (error) {
    // Only the name, because a KMS client's message may quote the payload.
    throw new AirlockError('signer_failed', `The signer threw ${error instanceof Error ? error.name : 'a value'}`);
  } finally {
    clearTimeout(timer);
  }
  if (signature === 'late') throw new AirlockError('signer_failed', `The signer gave no answer in ${timeoutMs} ms`);
  if (signature instanceof Uint8Array && isSignedBy(signer.publicKey, payload, signature)) return signature;
  throw new AirlockError('signer_failed', "The signer's public key does not verify its signature (ECDSA must be DER)");
}

/** Proves that what this signer signs will verify under this keyring. */
export async function checkSigner(signer: Signer, keyring: Keyring): Promise<void> {
  const id = keyId(signer.publicKey);
  if (!keyring.trusts(id)) {
    throw new AirlockError('key_mismatch', `The signing key ${id} is revoked, or not among the stage's public keys`);
  }
  await signChecked(signer, probe());
}

const keyIds = new WeakMap<KeyObject, string>();

/** The hex SHA-256 of the key's SPKI form. */
export function keyId(publicKey: KeyObject): string {
  let id = keyIds.get(publicKey);
  if (id === undefined) {
    if (!(publicKey instanceof KeyObject) || publicKey.type !== 'public') {
      throw new AirlockError('invalid_key', 'Expected a public KeyObject, as readPublicKey returns');
    }
    id = sha256(publicKey.export({ type: 'spki', format: 'der' }));
    keyIds.set(publicKey, id);
  }
  return id;
}

/** The public keys of one stage, current and retired. List the current one first: they are tried in order. */
export class Keyring {
  readonly #keys = new Map<string, KeyObject>();

  constructor(keys: readonly KeyObject[], revokedKeyIds: readonly string[] = []) {
    for (const key of keys) {
      this.#keys.set(keyId(key), key);
      hashFor(key);
    }
    for (const id of revokedKeyIds) this.revoke(id);
  }

  /** The ids of the keys that are not revoked. */
  get keyIds(): string[] {
    return [...this.#keys.keys()];
  }

  trusts(id: string): boolean {
    return this.#keys.has(id);
  }

  /** From now on nothing verifies under this key, whenever it was signed. */
  revoke(id: string): void {
    // A mistyped id would otherwise leave the key trusted, with no sign of it.
    if (!/^[0-9a-f]{64}$/i.test(id)) throw new AirlockError('invalid_key', 'A key id is 64 hexadecimal digits');
    this.#keys.delete(id.toLowerCase());
  }

  /** The id of the key that made this signature, if one of ours did. */
  verify(payload: Uint8Array, signature: Uint8Array): string | undefined {
    for (const [id, key] of this.#keys) {
      if (isSignedBy(key, payload, signature)) return id;
    }
    return undefined;
  }
}
