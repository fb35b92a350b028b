import { type CheckDenial, deny } from './reasons.js';

/** How far a series of signed documents has advanced. Whoever keeps the highest mark can refuse a replay. */
export interface Mark {
  readonly kind: 'name_record' | 'crl' | 'record';
  /** A digest that names the series. */
  readonly series: string;
  /** Decimal, because CRL numbers pass 2^53. */
  readonly version: string;
  /** Of the signed content alone: ECDSA and PSS give other signature bytes each time. */
  readonly sha256: string;
}

/** Refuses a document older than the newest one seen in its series, or a different one that claims to be as new. */
export function checkRollback(current: Mark, highest: Mark | undefined): CheckDenial | undefined {
  if (highest === undefined) return undefined;
  if (BigInt(current.version) < BigInt(highest.version)) return deny(`${current.kind}_rollback`);
  if (current.version === highest.version && current.sha256 !== highest.sha256) return deny(`${current.kind}_conflict`);
  return undefined;
}
