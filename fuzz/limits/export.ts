// The limits of an evidence export, which an auditor is handed by someone else.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { EXPORT_VERSION } from '../../lib/quarantine/operations/export-format.js';
import { fault } from '../../lib/quarantine/operations/reasons.js';
import { type Verification, verifyExport } from '../../lib/quarantine/operations/verify.js';
import { createEphemeralTrust } from '../../lib/quarantine/setup/ephemeral.js';
import { IDENTITY } from './cost.js';
import { endless, refuses } from './limit.js';

const HEADER = `{"kind":"header","schema_version":"${EXPORT_VERSION}","tenant_id":"acme"}\n`;

async function* only(text: string): AsyncGenerator<Buffer> {
  yield Buffer.from(text);
}

export async function checkExport(): Promise<void> {
  const { keyrings } = await createEphemeralTrust({ peers: [{ source: IDENTITY.source, target: IDENTITY.target }] });
  const manifestKeys = keyrings.policy;
  assert.ok(manifestKeys);
  const verify = (source: AsyncIterable<Buffer>): Promise<Verification> =>
    verifyExport(source, { keyrings, manifestKeys, checkOther: async () => fault('export_altered') });
  const firstFault = async (source: AsyncIterable<Buffer>): Promise<unknown> => (await verify(source)).faults[0];

  const cases = [
    ['an endless line', 'too_large', `${HEADER}"`, 'a'],
    ['endless lines without a header', 'invalid_export', '', '{}\n'],
    ['endless lines that are not JSON', 'export_altered', HEADER, 'a\n'],
    ['endless lines that are too deep', 'export_altered', HEADER, `${'['.repeat(1_000_000)}\n`],
  ] as const;
  for (const [name, reason, opening, piece] of cases) {
    refuses(
      `export, ${name}`,
      reason,
      () => opening,
      (start) => firstFault(endless(start, piece)),
    );
  }
  void test('export, 100,000 faulty lines: 100 are listed, and the cut', async () => {
    assert.equal((await verify(only(HEADER + '{}\n'.repeat(100_000)))).faults.length, 101);
  });
}
