import type { DetailedPeerCertificate, TLSSocket } from 'node:tls';

/** The DER of the certificates that the other side of a TLS connection presented, its own first. Empty if none. */
export function peerCertificates(socket: TLSSocket): Buffer[] {
  const chain = new Set<DetailedPeerCertificate>();
  // A root is its own issuer.
  let link: DetailedPeerCertificate | undefined = socket.getPeerCertificate(true);
  for (; link?.raw !== undefined && !chain.has(link); link = link.issuerCertificate) chain.add(link);
  return Array.from(chain, ({ raw }) => raw);
}
