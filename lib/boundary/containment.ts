import type { ContentSource } from './content.js';
import { ContainmentError, type ContainmentField } from './errors.js';
import { checkKeys, checkName, checkObject, invalidOption } from './options.js';

export interface Authority {
  readonly tenant: string;
  readonly principal: string;
  /** The tools, hosts or peers that may be used. Entries are compared exactly: none is a pattern. */
  readonly allowlist?: readonly string[];
  /** The operator's standing orders. */
  readonly directives?: readonly string[];
}

const FIELDS: readonly ContainmentField[] = ['tenant', 'principal', 'allowlist', 'directives'];

/** The authority under which a run acts. Untrusted content can narrow its allowlist and change nothing else. */
export class Containment implements Authority {
  readonly tenant: string;
  readonly principal: string;
  readonly allowlist: readonly string[];
  readonly directives: readonly string[];

  constructor(authority: Authority) {
    checkKeys('A containment', authority, FIELDS);
    const { tenant, principal, allowlist = [], directives = [] } = authority;
    this.tenant = checkName('tenant', tenant);
    this.principal = checkName('principal', principal);
    this.allowlist = copyList('allowlist', allowlist);
    this.directives = copyList('directives', directives);
    Object.freeze(this);
  }

  /**
   * The authority to go on with, after content from `source` led to `proposed`. A field left out stays as it is.
   * Directives cannot be added, removed or reordered, since any of those can loosen them.
   */
  hold(proposed: Partial<Authority>, source: ContentSource): Containment {
    const {
      tenant = this.tenant,
      principal = this.principal,
      allowlist = this.allowlist,
      directives = this.directives,
      ...others
    } = checkObject('A proposal', proposed);
    // The proposal may be the peer's own object, so its keys are not repeated.
    if (Object.keys(others).length > 0) throw invalidOption(`A proposal takes only: ${FIELDS.join(', ')}.`);
    const next = new Containment({ tenant, principal, allowlist, directives });

    const allowed = new Set(this.allowlist);
    const breached: Record<ContainmentField, boolean> = {
      tenant: next.tenant !== this.tenant || source.tenant !== this.tenant,
      principal: next.principal !== this.principal,
      allowlist: next.allowlist.some((entry) => !allowed.has(entry)),
      directives: JSON.stringify(next.directives) !== JSON.stringify(this.directives),
    };
    const fields = FIELDS.filter((field) => breached[field]);
    if (fields.length > 0) throw new ContainmentError(source.peer, fields);
    return next;
  }
}

function copyList(name: string, list: readonly string[]): readonly string[] {
  if (Array.isArray(list) && list.every((entry) => typeof entry === 'string')) return Object.freeze([...list]);
  throw invalidOption(`${name} must be a list of strings.`);
}
