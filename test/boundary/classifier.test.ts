import { expect, test, vi } from 'vitest';
import { type Classifier, PeerBoundary, PeerSuspicionError } from '../../lib/boundary/index.js';
import { unseal } from './support.js';

const answer = { peer: 'booker', output: { note: 'Write to ann@example.com\u200b today.' } };
const context = { tenant: 'acme' };
const run = (classifier: Classifier, options = {}, signal?: AbortSignal) =>
  new PeerBoundary({ classifier, ...options }).containAsync(answer, { ...context, signal });

test('a boundary with a classifier cannot be used without it', () => {
  expect(() => new PeerBoundary({ classifier: () => 'clean' }).contain(answer, context)).toThrow(/containAsync/);
});

test('the classifier reads what the model would, and no redacted value', async () => {
  const classifier = vi.fn<Classifier>(async () => 'clean');
  const content = await run(classifier);
  expect(classifier).toHaveBeenCalledWith(
    unseal(content.text).body,
    expect.objectContaining({ ...context, peer: 'booker' }),
  );
  expect(content.text).not.toContain('ann@');
  expect(content).toMatchObject({ codes: [], decision: 'deliver' });
});

test('its verdict goes through the policy', async () => {
  const annotated = await run(() => 'weak', { policy: { onSuspicion: { strong: 'refuse', weak: 'annotate' } } });
  expect(annotated).toMatchObject({ codes: ['classifier'], strength: 'weak', decision: 'annotate' });
  expect(unseal(annotated.text).header).toContain('flagged="classifier"');
  await expect(run(() => 'strong', { policy: { onSuspicion: 'refuse' } })).rejects.toThrow(PeerSuspicionError);
});

test('a verdict names no place, so truncating on it keeps nothing', async () => {
  const content = await run(() => 'strong', { policy: { onSuspicion: 'truncate' } });
  expect(content).toMatchObject({ truncated: true, redactions: [] });
  expect(unseal(content.text).value).toBeNull();
});

test.each<[string, any]>([
  [
    'throws',
    (text: string) => {
      throw new Error(text);
    },
  ],
  ['rejects', (text: string) => Promise.reject(new Error(text))],
  ['gives nothing', () => undefined],
  ['gives false', async () => false],
])('a classifier that %s is no pass', async (_, classifier) => {
  const error = await run(classifier).catch((thrown) => thrown);
  expect(error.code).toBe('classifier_failed');
  expect(`${error.stack}${error.cause}`).not.toContain('Write to');
});

test('a classifier that never answers is stopped', async () => {
  let signal: AbortSignal | undefined;
  const hangs: Classifier = (_, given) => {
    signal = given.signal;
    return new Promise(() => {});
  };
  await expect(run(hangs, { classifierTimeoutMs: 5 })).rejects.toMatchObject({ code: 'classifier_timeout' });
  expect(signal?.aborted).toBe(true);

  const caller = new AbortController();
  const running = run(hangs, {}, caller.signal);
  caller.abort();
  await expect(running).rejects.toMatchObject({ code: 'aborted' });
  await expect(run(() => 'clean', {}, caller.signal)).rejects.toMatchObject({ code: 'aborted' });
});
