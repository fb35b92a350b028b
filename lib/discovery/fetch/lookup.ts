import type { LookupAddress } from 'node:dns';
import type { LookupFunction } from 'node:net';
import { AirlockError } from '../../json/error.js';
import { deny } from '../reasons.js';
import { ipFamily } from './address.js';

/** Gives the addresses of a host name. */
type Lookup = (hostname: string) => Promise<readonly string[]>;

export interface AddressRules {
  readonly isAllowed: (address: string) => boolean;
  /** Default: the system's resolver. */
  readonly lookup?: Lookup | undefined;
}

/** Without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

async function systemLookup(hostname: string): Promise<string[]> {
  const { lookup } = await import('node:dns/promises');
  return (await lookup(hostname, { all: true })).map(({ address }) => address);
}

function requireAllowed(addresses: readonly string[], { isAllowed }: AddressRules): void {
  if (addresses.every((address) => isAllowed(address))) return;
  throw new AirlockError('address_not_allowed', deny('address_not_allowed').detail);
}

async function allowedAddresses(host: string, rules: AddressRules, avoid?: string): Promise<LookupAddress[]> {
  const addresses = await (rules.lookup ?? systemLookup)(host);
  if (addresses.length === 0) throw new AirlockError('ENOTFOUND', 'The host has no address.');
  requireAllowed(addresses, rules);
  const others = addresses.filter((address) => address !== avoid);
  const usable = others.length > 0 ? others : addresses;
  return usable.map((address) => ({ address, family: ipFamily(address) === 'ipv4' ? 4 : 6 }));
}

/**
 * The `lookup` of a socket to this URL, so that the addresses checked are the addresses used. `avoid` is used only if
 * the host has no other. A socket looks up no literal address, so for one that is refused this throws at once.
 */
export function guardedLookup(url: URL, rules: AddressRules, avoid?: string): LookupFunction {
  if (ipFamily(hostOf(url))) requireAllowed([hostOf(url)], rules);
  return (host, { all }, answer) => {
    allowedAddresses(host, rules, avoid).then(
      (found) => (all ? answer(null, found) : answer(null, found[0]?.address ?? '', found[0]?.family)),
      (error) => answer(error instanceof Error ? error : new Error('The lookup failed.'), []),
    );
  };
}
