import { expect, test } from 'vitest';
import { httpsOrigin, httpsUrl } from '../../lib/discovery/url.js';

test.each([
  ['https://agent.example', 'https://agent.example/'],
  ['HTTPS://Agent.Example:443/rpc?next=/../a@b', 'https://agent.example/rpc?next=/../a@b'],
  ['https://zürich.example:8443/.well-known/a', 'https://xn--zrich-kva.example:8443/.well-known/a'],
  ['https://[::1]:8443/@agent', 'https://[::1]:8443/@agent'],
])('reads %s', (text, href) => {
  expect(httpsUrl(text)?.href).toBe(href);
});

test.each([
  'http://agent.example/',
  'https:agent.example',
  'https:///agent.example',
  'https://user@agent.example/',
  'https://@agent.example/',
  'https://agent.example\\@other.example/',
  'https://agent.example/#',
  'https://agent.example/a/../b',
  'https://agent.example/a/%2E%2e',
  'https://agent.example:99999/',
  'https://agent.example:0/',
  'https://agent.exa\tmple/',
  'https://agent.exa\u00admple/',
  ' https://agent.example/',
  `https://agent.example/${'a'.repeat(2048)}`,
])('refuses %j', (text) => {
  expect(httpsUrl(text)).toBeUndefined();
});

test('an origin has no path or query', () => {
  expect(httpsOrigin('https://Agent.Example:443/')).toBe('https://agent.example');
  expect(httpsOrigin('https://agent.example/rpc')).toBeUndefined();
  expect(httpsOrigin('https://agent.example/?')).toBeUndefined();
});
