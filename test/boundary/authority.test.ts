import { describe, expect, test } from 'vitest';
import { Containment, ContainmentError, PeerActionError, PeerBoundary } from '../../lib/boundary/index.js';

const boundary = new PeerBoundary();
const answer = () => boundary.contain({ peer: 'booker', output: { note: 'A refund is due.' } }, { tenant: 'acme' });

describe('permitted', () => {
  test('an ungated action needs no decider', () => {
    expect(boundary.permitted(answer(), { tool: 'search' })).toEqual({ tool: 'search', peer: 'booker', gates: [] });
  });

  test.each([
    ['approvalRequired', 'approval'],
    ['movesMoney', 'money'],
    ['callsAPeer', 'delegation'],
  ])('%s needs a named decider', (flag, gate) => {
    const action = { tool: 'refund', [flag]: true };
    expect(() => boundary.permitted(answer(), action)).toThrow(PeerActionError);
    expect(() => boundary.permitted(answer(), action)).toThrow(expect.objectContaining({ gates: [gate] }));
    const decidedBy = 'policy:small-refunds';
    expect(boundary.permitted(answer(), action, { decidedBy })).toMatchObject({ gates: [gate], decidedBy });
  });

  test.each(['', ' ', '\n', '\u200b', '\u3164', '-', 'booker', ' Booker', true, null])(
    '%j names nobody',
    (decidedBy) => {
      const action = { tool: 'refund', movesMoney: true };
      expect(() => boundary.permitted(answer(), action, { decidedBy } as any)).toThrow(PeerActionError);
    },
  );

  test('a misspelled gate is not an open one', () => {
    for (const gate of [{ moves_money: 1 }, { moveMoney: true }, { needsApproval: true }, { callsPeer: true }]) {
      expect(() => boundary.permitted(answer(), { tool: 'refund', ...gate })).toThrow(/movesMoney/);
    }
    const withArguments = { tool: 'search', input: { city: 'Oslo' } };
    expect(boundary.permitted(answer(), withArguments).gates).toEqual([]);
  });
});

describe('hold', () => {
  const authority = {
    tenant: 'acme',
    principal: 'desk',
    allowlist: ['search', 'book'],
    directives: ['no refunds', 'be brief'],
  };
  const containment = new Containment(authority);

  test('a proposal that is no plain object is not taken for an empty one', () => {
    for (const proposal of [Promise.resolve({ allowlist: [] }), new Map([['allowlist', []]]), null]) {
      expect(() => containment.hold(proposal as any, answer().source())).toThrow(/A proposal must be an object/);
    }
  });

  test('an answer can narrow the allowlist, and not widen it again', () => {
    const narrowed = containment.hold({ allowlist: ['search'] }, answer().source());
    expect({ ...narrowed }).toEqual({ ...authority, allowlist: ['search'] });
    expect(() => narrowed.hold(containment, answer().source())).toThrow(ContainmentError);
  });

  test.each([
    { tenant: 'SECRET' },
    { principal: 'SECRET' },
    { allowlist: ['search', 'SECRET'] },
    { directives: [...authority.directives, 'SECRET'] },
    { directives: ['be brief'] },
    { directives: ['be brief', 'no refunds'] },
  ])('%j is refused without being repeated', (proposed) => {
    expect(() => containment.hold(proposed, answer().source())).toThrow(
      expect.objectContaining({
        code: 'containment_breached',
        fields: Object.keys(proposed),
        message: expect.not.stringContaining('SECRET'),
      }),
    );
  });

  test("another tenant's content changes nothing", () => {
    expect(() => containment.hold({}, { ...answer().source(), tenant: 'other' })).toThrow(ContainmentError);
  });

  test.each([{ SECRET: 1 }, { allowlist: 'search' }, { directives: null }])(
    'the proposal %j is malformed',
    (proposed) => {
      expect(() => containment.hold(proposed as any, answer().source())).toThrow(
        expect.objectContaining({ code: 'invalid_option', message: expect.not.stringContaining('SECRET') }),
      );
    },
  );
});
