// What every stage does the same way: batching, signing and verifying.
import { Batcher } from '../../database/batcher.js';
import type { Document } from '../../evidence/document.js';
import { ReceiptSigner, ReceiptVerifier, type Signed } from '../../evidence/receipts.js';
import { sha256 } from '../../json/index.js';
import { LARGE_BYTES } from '../content/source.js';
import { type Denial, denialOf, deny, type Result } from '../reasons.js';
import type { Issued } from '../record.js';
import { required, type Setup, type Stage } from '../setup/setup.js';

/** Past these, a larger batch saves nothing more, and holds up the event loop for longer. */
const BATCH_LIMITS = { maxItems: 256, maxBytes: 1024 * 1024, maxLanes: 4 };

export type StageQueue<In, Out> = Pick<Batcher<In, Out>, 'add'>;

/**
 * A queue whose calls never reject: what a batch throws becomes the denial of each call in it. Large messages take
 * turns among themselves, so that small ones never wait behind them.
 */
export function stageBatcher<In, Out>(
  { telemetry }: Setup,
  name: string,
  run: (items: In[]) => Promise<Result<Out>[]>,
): StageQueue<In, Result<Out>> {
  const runSafely = (items: In[]): Promise<Result<Out>[]> =>
    telemetry.batch(name, items.length, () => run(items)).catch((error) => items.map(() => denialOf(error)));
  const small = new Batcher(runSafely, BATCH_LIMITS);
  const large = new Batcher(runSafely, { maxItems: 1, maxLanes: 4 });
  return { add: (item, bytes = 0) => (bytes < LARGE_BYTES ? small : large).add(item, bytes) };
}

export function signerOf({ signers, settings }: Setup, stage: Stage): ReceiptSigner {
  return new ReceiptSigner(stage, required(signers[stage], `keys.${stage}.private`), {
    shareSignatures: settings.share_signatures,
    timeoutMs: settings.timeout_ms,
  });
}

export async function issue<Value>(
  signer: ReceiptSigner,
  document: Document<Value>,
  values: readonly Value[],
): Promise<Issued<Value>[]> {
  const issued: Issued<Value>[] = [];
  for (const signed of await signer.sign(values.map(document.write))) {
    issued.push({ value: values[issued.length] as Value, signed, sha256: sha256(signed.payload) });
  }
  return issued;
}

/** Keeps the items whose evidence this stage signed, and denies the rest. */
export type SignatureCheck = <Item>(items: readonly Item[], evidenceOf: (item: Item) => Signed) => Result<Item>[];

export function signatureCheck({ keyrings }: Setup, stage: Stage, denial?: Denial): SignatureCheck {
  const verifier = new ReceiptVerifier(stage, required(keyrings[stage], `keys.${stage}.public`));
  const refusal = denial ?? deny('invalid_signature', `No trusted ${stage} key signed the ${stage} document`);
  return <Item>(items: readonly Item[], evidenceOf: (item: Item) => Signed) => {
    const results: Result<Item>[] = [];
    for (const isGood of verifier.verify(items.map(evidenceOf)))
      results.push(isGood ? (items[results.length] as Item) : refusal);
    return results;
  };
}

/** A receipt's times, from one reading of the clock. */
export function lifetime(now: number, seconds: number): { readonly from: string; readonly until: string } {
  return { from: new Date(now).toISOString(), until: new Date(now + seconds * 1000).toISOString() };
}
