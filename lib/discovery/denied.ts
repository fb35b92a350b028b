import type { DiscoveryDenial } from './types.js';

/** Carries a denial out of a sequence of steps. It never leaves this folder. */
export class Denied extends Error {
  readonly denial: DiscoveryDenial;

  constructor(denial: DiscoveryDenial) {
    super(denial.reason);
    this.denial = denial;
  }
}

export function passed<Pass extends { readonly outcome: 'PASS' }>(result: Pass | DiscoveryDenial): Pass {
  if (result.outcome !== 'PASS') throw new Denied(result);
  return result;
}
