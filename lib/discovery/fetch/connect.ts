import { once } from 'node:events';
import type * as Net from 'node:net';
import type * as Tls from 'node:tls';
import { requireLazily } from '../../json/package-root.js';
import { Denied } from '../denied.js';
import { deny } from '../reasons.js';
import { ipFamily } from './address.js';
import { hostOf } from './lookup.js';

interface ConnectOptions {
  readonly lookup: Net.LookupFunction;
  readonly secureContext: Tls.SecureContext;
  /** False only where the caller validates the certificates itself and sends nothing. */
  readonly rejectUnauthorized: boolean;
}

/** Opens a new connection, which closes when the signal aborts. */
export async function connect(url: URL, options: ConnectOptions, signal: AbortSignal): Promise<Net.Socket> {
  const host = hostOf(url);
  const secure = url.protocol === 'https:';
  const target = { ...options, host, port: Number(url.port || (secure ? 443 : 80)), autoSelectFamily: true };
  const socket = secure
    ? (requireLazily('node:tls') as typeof Tls).connect({ ...target, servername: ipFamily(host) ? undefined : host })
    : (requireLazily('node:net') as typeof Net).connect(target);
  // Whoever is reading hears of an error. One that comes after the answer must not end the process.
  socket.on('error', () => {});
  signal.addEventListener('abort', () => socket.destroy());
  try {
    await once(socket, secure ? 'secureConnect' : 'connect', { signal });
  } catch (error) {
    throw (socket as Tls.TLSSocket).authorizationError ? new Denied(deny('fetch_tls_untrusted')) : error;
  }
  return socket;
}
