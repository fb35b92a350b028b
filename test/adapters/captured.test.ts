// Bodies captured between the SDK's client and server.
import { readdirSync, readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { IDENTITY, openTestAirlock, type TestAirlock } from '../support/airlock.js';
import { hasSharedData, sharedPath } from '../support/shared-data.js';
import { collect } from './support.js';

const names = hasSharedData
  ? readdirSync(sharedPath('wire')).filter((name) => /^v.*\.(jsonrpc|rest|push)\./.test(name))
  : [];

/** Found without the reader: what a body says under the keys that hold prose. */
function proseOf(bytes: Buffer): string[] {
  return Array.from(String(bytes).matchAll(/"(?:text|message|description|note)":"([^"]+)"/g), (match) => match[1]!);
}

describe.skipIf(!hasSharedData)('captured bodies', () => {
  let opened: TestAirlock;
  beforeAll(async () => {
    opened = await openTestAirlock();
  });
  afterAll(() => opened.close());

  test('are all here', () => expect(names.length).toBeGreaterThanOrEqual(54));

  test.each(names)('%s', async (name) => {
    const { airlock } = opened;
    const bytes = readFileSync(sharedPath('wire', name));
    const outcomes = name.endsWith('.sse')
      ? await collect(airlock.admitStream(Readable.from([bytes]), IDENTITY))
      : [await airlock.admit(bytes, IDENTITY)];
    if (/\.(get-task|error)\.request/.test(name)) return expect(outcomes).toMatchObject([{ reason: 'no_content' }]);

    let fragments = '';
    for (const outcome of outcomes) {
      expect(outcome).toMatchObject({ outcome: 'PASS' });
      fragments += JSON.stringify(((await airlock.loadForContext(outcome.id!, IDENTITY)) as any).fragment);
    }
    const prose = proseOf(bytes);
    for (const text of prose.length > 0 ? prose : ['completed']) expect(fragments).toContain(text);
  });
});
