import { AirlockError } from '../json/error.js';
import type { Strength } from '../json/screen.js';

export type Verdict = 'clean' | Strength;

export interface ClassifierContext {
  readonly tenant: string;
  readonly peer: string;
  /** Aborts at the deadline, or when the caller gives up. */
  readonly signal: AbortSignal;
}

/** A second opinion, such as a model's. It is given the cleaned and redacted text that the reader would get. */
export type Classifier = (text: string, context: ClassifierContext) => Verdict | Promise<Verdict>;

export interface ClassifyOptions {
  readonly tenant: string;
  readonly peer: string;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

export const CLASSIFIER_TIMEOUT_MS: number = 5000;

/**
 * Throws `classifier_failed`, `classifier_timeout` or `aborted` unless the classifier gives a verdict in time.
 * The classifier's own error is dropped, because it may quote the text.
 */
export function classify(classifier: Classifier, text: string, options: ClassifyOptions): Promise<Verdict> {
  const { tenant, peer, timeoutMs = CLASSIFIER_TIMEOUT_MS, signal } = options;
  const controller = new AbortController();
  return new Promise((resolve, reject) => {
    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', onAbort);
    };
    const fail = (code: string, message: string): void => {
      release();
      reject(new AirlockError(code, message));
      controller.abort();
    };
    const onAbort = (): void => fail('aborted', 'The caller gave up before the classifier answered.');
    const onVerdict = (verdict: unknown): void => {
      if (verdict !== 'clean' && verdict !== 'weak' && verdict !== 'strong') {
        fail('classifier_failed', 'The classifier must answer "clean", "weak" or "strong".');
        return;
      }
      release();
      resolve(verdict);
    };

    const timer = setTimeout(fail, timeoutMs, 'classifier_timeout', `The classifier took over ${timeoutMs} ms.`);
    if (signal?.aborted) {
      onAbort();
      return;
    }
    signal?.addEventListener('abort', onAbort);
    Promise.resolve()
      .then(() => classifier(text, { tenant, peer, signal: controller.signal }))
      .then(onVerdict, () => fail('classifier_failed', 'The classifier threw an error.'));
  });
}
