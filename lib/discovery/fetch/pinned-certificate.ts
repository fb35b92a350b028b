import type * as Tls from 'node:tls';
import { AirlockError, sha256 } from '../../json/index.js';
import { requireLazily } from '../../json/package-root.js';
import type { EndpointConnectOptions } from '../types.js';

/** Holds a request to the certificate whose revocation was checked. */
export function pinCertificate(digest: string): Pick<EndpointConnectOptions, 'agent' | 'checkServerIdentity'> {
  const { checkServerIdentity } = requireLazily('node:tls') as typeof Tls;
  const changed = new AirlockError('certificate_changed', "The endpoint's certificate is not the one that was checked");
  return {
    // Node checks a certificate only in a full handshake, which a pooled connection or a resumed session skips.
    agent: false,
    checkServerIdentity: (host, certificate) =>
      checkServerIdentity(host, certificate) ?? (sha256(certificate.raw) === digest ? undefined : changed),
  };
}
