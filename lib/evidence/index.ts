export { signBlob, verifyBlob } from './bundle.js';
export type { Document } from './document.js';
export {
  encryptPrivateKey,
  generateKeyPair,
  Keyring,
  keyId,
  openSigner,
  readPublicKey,
  type Signer,
} from './keys.js';
export type { DenialOutcome } from './outcome.js';
export type { PolicySource } from './policy.js';
export {
  ReceiptSigner,
  type ReceiptSignerOptions,
  ReceiptVerifier,
  type Signed,
  type SignedHead,
} from './receipts.js';
