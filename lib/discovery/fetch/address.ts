import type * as Net from 'node:net';
import { AirlockError } from '../../json/error.js';
import { requireLazily } from '../../json/package-root.js';

type Family = 'ipv4' | 'ipv6';

// From the IANA special-purpose registries. Outside 2000::/3 no IPv6 address is public, which rules out those
// that wrap an IPv4 one (mapped, NAT64). Teredo and 6to4 lie inside it, and are listed.
const PUBLIC_SPACE = ['0.0.0.0/0', '2000::/3'];
const SPECIAL_PURPOSE = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.0.2.0/24',
  '192.88.99.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '198.51.100.0/24',
  '203.0.113.0/24',
  '224.0.0.0/3',
  '2001::/23',
  '2001:db8::/32',
  '2002::/16',
  '3fff::/20',
];

function net(): typeof Net {
  return requireLazily('node:net');
}

export function ipFamily(address: string): Family | undefined {
  const version = net().isIP(address);
  return version === 0 ? undefined : version === 4 ? 'ipv4' : 'ipv6';
}

/** Networks in CIDR notation, or single addresses. */
export class Networks {
  // One list for each family, because a BlockList also matches an IPv4 rule against a mapped IPv6 address.
  readonly #lists: Record<Family, Net.BlockList> = { ipv4: new (net().BlockList)(), ipv6: new (net().BlockList)() };

  constructor(networks: readonly string[]) {
    for (const [position, network] of networks.entries()) {
      const [, address = '', prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(network) ?? [];
      const family = ipFamily(address);
      const bits = family === 'ipv4' ? 32 : 128;
      if (family === undefined || Number(prefix ?? bits) > bits) {
        throw new AirlockError('invalid_network', `Network ${position} is not an address or CIDR, like 10.0.0.0/8.`);
      }
      this.#lists[family].addSubnet(address, Number(prefix ?? bits), family);
    }
  }

  has(address: string): boolean {
    const family = ipFamily(address);
    return family !== undefined && this.#lists[family].check(address, family);
  }
}

/** Says whether a fetch may connect to an address: a public one unless `allowPublic` is false, or a listed one. */
export function addressPolicy(allowedNetworks: readonly string[], allowPublic = true): (address: string) => boolean {
  const allowed = new Networks(allowedNetworks);
  const publicSpace = new Networks(allowPublic ? PUBLIC_SPACE : []);
  const special = new Networks(SPECIAL_PURPOSE);
  return (address) => allowed.has(address) || (publicSpace.has(address) && !special.has(address));
}
