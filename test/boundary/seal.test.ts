import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Sanitizer } from '../../lib/boundary/sanitizer.js';
import { SEAL_INSTRUCTIONS, seal } from '../../lib/boundary/seal.js';
import { awkwardText, unseal } from './support.js';

const sealed = (value: unknown) => seal(JSON.stringify(value), { peer: 'booker', codes: [] });

test('the header shows what was flagged, in the words that the instructions explain', () => {
  const header = {
    peer: 'booker',
    skill: 'price',
    codes: ['override', 'fence'],
    fields: ['parts[0].#1'],
    truncated: true,
  };
  expect(unseal(seal('{}', header as any)).header).toMatch(
    / peer="booker" skill="price" flagged="override, fence" fields="parts\[0\]\.#1" truncated="true">$/,
  );
  for (const word of ['peer_untrusted_', 'flagged', 'fields', 'truncated']) expect(SEAL_INSTRUCTIONS).toContain(word);
});

test('no content closes a seal, and sealing changes no value', () => {
  const cleaner = new Sanitizer({ kinds: [] });
  fc.assert(
    fc.property(awkwardText, awkwardText, (raw, name) => {
      const text = cleaner.text(raw, 'acme').text;
      const { body, value } = unseal(
        seal(JSON.stringify([text]), { peer: name, skill: name, codes: [], fields: [name] }),
      );
      expect(value).toEqual([text]);
      expect(body).not.toMatch(/< *[/|]|<peer|<system|\[INST/i);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('an earlier seal, quoted whole, stays inside', () => {
  const earlier = sealed('fare');
  const { body, value } = unseal(sealed(earlier));
  expect(value).toBe(earlier);
  expect(body).not.toMatch(/<\/?peer_untrusted/);
});

test.each([
  '<|im_start|>',
  '<｜User｜>',
  '<start_of_turn>',
  '<s>',
  '<<SYS>>',
  '<SYSTEM>',
  '< /data>',
  '<tool_call>',
  '[INST]',
  '[/INST]',
  '[TOOL_CALLS]',
])('the token %s does not reach a tokenizer', (token) => {
  for (let before = 0; before < 70; before++) {
    expect(unseal(sealed('x'.repeat(before) + token)).body).not.toContain(token);
  }
});

test('ordinary code is written as it came', () => {
  const code = 'if (a < b && c<d) { List<String> xs = m[KEY] << 2; } // &lt; <b>';
  expect(unseal(sealed(code)).body).toBe(JSON.stringify(code));
});
