import { readdirSync, readFileSync } from 'node:fs';
import referenceCanonicalize from 'canonicalize';
import { describe, expect, it } from 'vitest';
import { AirlockError, canonicalize, canonicalizeValue, parse } from '../../lib/json/index.js';
import { hasSharedData, sharedPath } from '../support/shared-data.js';

const filesIn = (...folder: string[]) =>
  readdirSync(sharedPath(...folder)).map((name) => ({ name, bytes: readFileSync(sharedPath(...folder, name)) }));

function isAccepted(bytes: Buffer): boolean {
  try {
    parse(bytes);
    return true;
  } catch (error) {
    expect(error).toBeInstanceOf(AirlockError);
    return false;
  }
}

describe.skipIf(!hasSharedData)('outside data', () => {
  const cases = (prefix: string) => filesIn('json', 'parsing').filter(({ name }) => name.startsWith(prefix));

  it('accepts valid JSON, but for duplicate keys', () => {
    const refused = cases('y_').filter(({ bytes }) => !isAccepted(bytes));
    expect(refused.map(({ name }) => name)).toEqual([
      'y_object_duplicated_key.json',
      'y_object_duplicated_key_and_value.json',
    ]);
    for (const { name, bytes } of cases('y_').filter((file) => isAccepted(file.bytes))) {
      const value = JSON.parse(bytes.toString());
      expect(parse(bytes), name).toEqual(value);
      expect(canonicalize(bytes).toString(), name).toBe(referenceCanonicalize(value));
    }
  });

  it('refuses invalid JSON', () => {
    expect(cases('n_').length).toBeGreaterThan(150);
    expect(cases('n_').filter(({ bytes }) => isAccepted(bytes))).toEqual([]);
  });

  it('accepts, of what the RFC leaves open, only underflow, big integers and a byte-order mark', () => {
    const accepted = cases('i_').filter(({ bytes }) => isAccepted(bytes));
    expect(accepted.map(({ name }) => name)).toEqual([
      'i_number_double_huge_neg_exp.json',
      'i_number_real_underflow.json',
      'i_number_too_big_neg_int.json',
      'i_number_too_big_pos_int.json',
      'i_number_very_big_negative_int.json',
      'i_structure_UTF-8_BOM_empty_object.json',
    ]);
  });

  it('writes the RFC 8785 examples byte for byte', () => {
    const inputs = filesIn('json', 'canonical', 'input');
    expect(inputs.length).toBeGreaterThan(0);
    for (const { name, bytes } of inputs) {
      const expected = readFileSync(sharedPath('json', 'canonical', 'output', name));
      expect(canonicalize(bytes), name).toEqual(expected);
      expect(canonicalizeValue(parse(bytes)), name).toEqual(expected);
    }
  });

  it('agrees with the references on ordinary messages', () => {
    for (const { name, bytes } of filesIn('messages')) {
      const value = JSON.parse(bytes.toString());
      expect(parse(bytes), name).toEqual(value);
      expect(canonicalize(bytes).toString(), name).toBe(referenceCanonicalize(value));
    }
  });
});
