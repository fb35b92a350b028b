import type { TLSSocket } from 'node:tls';
import { peerCertificates } from '../../discovery/fetch/peer-certificates.js';
import type { ApprovedCertificate, ClientCertificateChecker } from '../../discovery/types.js';
import type { Authenticate } from './authenticate.js';

export interface MutualTlsOptions {
  readonly discovery: ClientCertificateChecker;
  readonly tenant: string;
  /** From a DNS or URI name in the certificate, spelt exactly, to the peer's name in the policy. */
  readonly peers: Readonly<Record<string, string>>;
}

/**
 * Authenticates by the client's certificate, on a server that asks for one. The path and revocation are checked by
 * the discovery profile, and again whenever that decision expires, however long the connection lives.
 */
export function mutualTls({ discovery, tenant, peers }: MutualTlsOptions): Authenticate {
  const sources = new Map(Object.entries(peers));
  const approvals = new WeakMap<TLSSocket, ApprovedCertificate>();
  return async (request) => {
    const socket = request.socket as TLSSocket;
    if (socket.encrypted !== true) return undefined;
    let approval = approvals.get(socket);
    if (approval === undefined || approval.expiresAt <= Date.now()) {
      const chain = peerCertificates(socket);
      if (chain.length === 0) return undefined;
      const outcome = await discovery.checkClientCertificate(chain, { tenant });
      if (outcome.outcome !== 'PASS') return outcome;
      approval = outcome;
      approvals.set(socket, approval);
    }
    const named = [...approval.names.uri, ...approval.names.dns].flatMap((name) => sources.get(name) ?? []);
    // A certificate for two of our peers does not say which is calling.
    return new Set(named).size === 1 ? { tenant, source: named[0] as string } : undefined;
  };
}
