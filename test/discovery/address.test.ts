// The policy is a pure function of text: nothing here opens a socket.
import { expect, test } from 'vitest';
import { addressPolicy } from '../../lib/discovery/fetch/address.js';
import { guardedLookup } from '../../lib/discovery/fetch/lookup.js';

const PUBLIC = ['1.0.0.1', '100.63.255.255', '100.128.0.0', '172.32.0.1', '223.255.255.255', '2600::1', '2a00:1::'];
const OTHERS = `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 127.255.0.1 169.254.1.1 172.16.0.1 172.31.255.255 192.0.0.8
  192.168.1.1 198.18.0.1 203.0.113.1 224.0.0.1 255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::ffff:7f00:1 ::ffff:1.0.0.1
  64:ff9b::a00:1 2001::1 2001:db8::1 2002:a00:1:: fc00::1 fd00::1 fe80::1 fe80::1%eth0 ff02::1
  0x7f.1 2130706433 010.0.0.1 example.test`.split(/\s+/);

test('by default allows public addresses and nothing else', () => {
  expect([...PUBLIC, ...OTHERS, ''].filter(addressPolicy([]))).toEqual(PUBLIC);
});

test('adds the listed networks, each for its own family', () => {
  const allowed = OTHERS.filter(addressPolicy(['10.0.0.0/8', '127.0.0.1', 'FD00::/8']));
  expect(allowed).toEqual(['10.1.2.3', '127.0.0.1', 'fd00::1']);
});

test('can leave out the public addresses', () => {
  expect([...PUBLIC, ...OTHERS].filter(addressPolicy(['10.0.0.0/8'], false))).toEqual(['10.1.2.3']);
});

test.each(['10.0.0.0/33', '10.0.0/8', '10.0.0.0/', 'example.test', '::/129', ''])(
  'refuses the network %j',
  (network) => {
    expect(() => addressPolicy([network])).toThrow(/not an address or CIDR/);
  },
);

function choose(addresses: string[], avoid?: string) {
  const rules = { isAllowed: addressPolicy(['127.0.0.0/30'], false), lookup: async () => addresses };
  const lookup = guardedLookup(new URL('https://agent.test'), rules, avoid);
  return new Promise((answer) => lookup('agent.test', {}, (error, address) => answer(error?.code ?? address)));
}

test('refuses a host if any of its addresses is not allowed', async () => {
  expect(await choose(['127.0.0.1', '127.0.0.9'])).toBe('address_not_allowed');
});

test('gives a second fetch another address, if there is one', async () => {
  expect(await choose(['127.0.0.1', '127.0.0.2'], '127.0.0.1')).toBe('127.0.0.2');
  expect(await choose(['127.0.0.1'], '127.0.0.1')).toBe('127.0.0.1');
});
