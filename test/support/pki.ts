// Certificate authorities run by the `openssl` command, so that no test reads what our own code wrote.
import { execFileSync, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { canRun } from './programs.js';

export const hasOpenssl = canRun('openssl', 'version');

const KEYS = {
  p256: ['-algorithm', 'EC', '-pkeyopt', 'ec_paramgen_curve:P-256'],
  p384: ['-algorithm', 'EC', '-pkeyopt', 'ec_paramgen_curve:P-384'],
  rsa: ['-algorithm', 'RSA', '-pkeyopt', 'rsa_keygen_bits:2048'],
  rsa1024: ['-algorithm', 'RSA', '-pkeyopt', 'rsa_keygen_bits:1024'],
  ed25519: ['-algorithm', 'ED25519'],
};
export type KeyKind = keyof typeof KEYS;

export const DAY = 24 * 3600 * 1000;
const CA_EXTENSIONS = { basicConstraints: 'critical,CA:true', keyUsage: 'critical,keyCertSign,cRLSign' };
const LEAF_EXTENSIONS = { keyUsage: 'critical,digitalSignature', subjectAltName: 'IP:127.0.0.1' };

export interface CertificateOptions {
  name?: string;
  key?: KeyKind;
  /** Reuses this certificate's key. */
  keyOf?: Issued;
  /** In openssl's configuration syntax. Undefined removes a default. */
  extensions?: Record<string, string | undefined>;
  /** Sections that the extensions refer to. */
  sections?: string;
  notBefore?: number;
  notAfter?: number;
  serial?: string;
  /** More arguments of `openssl ca`. */
  args?: string[];
}

export interface CrlOptions extends Pick<CertificateOptions, 'extensions' | 'sections' | 'args'> {
  /** Null for none. Default: one more than the last. */
  number?: bigint | null;
  thisUpdate?: number;
  nextUpdate?: number;
}

export interface Issued {
  readonly cert: string;
  readonly key: string;
  /** This certificate and its intermediates. */
  readonly chain: string;
  readonly serial: string;
}

const stamp = (time: number) => `${new Date(time).toISOString().replace(/\D/g, '').slice(0, 14)}Z`;
const evenHex = (value: bigint) =>
  value
    .toString(16)
    .replace(/^(.(..)*)$/, '0$1')
    .toUpperCase();

export class Pki {
  readonly folder = mkdtempSync(join(tmpdir(), 'airlock-pki-'));

  openssl(...args: string[]): Buffer {
    return execFileSync('openssl', args, { cwd: this.folder, stdio: 'pipe', maxBuffer: 2 ** 28 });
  }

  file(content: string | Uint8Array): string {
    const name = randomBytes(6).toString('hex');
    writeFileSync(join(this.folder, name), content);
    return name;
  }

  root(options: CertificateOptions = {}): Authority {
    return new Authority(this, undefined, options);
  }

  /** Whether `openssl verify` accepts the chain. Without CRLs it checks the path alone. */
  accepts(chain: string, anchor: string, crls: string[] | undefined, ...args: string[]): boolean {
    const revocation = crls ? ['-crl_check', ...crls.flatMap((crl) => ['-CRLfile', this.file(crl)])] : [];
    const trust = ['-trusted', this.file(anchor), '-untrusted', this.file(chain), '-auth_level', '2'];
    const run = spawnSync('openssl', ['verify', ...trust, ...revocation, ...args, this.file(chain)], {
      cwd: this.folder,
    });
    if (run.status !== 0 && !/verification failed/.test(`${run.stderr}`)) throw new Error(`openssl: ${run.stderr}`);
    return run.status === 0;
  }

  remove(): void {
    rmSync(this.folder, { recursive: true });
  }
}

export class Authority implements Issued {
  readonly cert: string;
  readonly key: string;
  readonly chain: string;
  readonly serial: string;
  readonly #pki: Pki;
  readonly #revoked: string;
  #lastNumber = 0n;

  constructor(pki: Pki, parent: Authority | undefined, options: CertificateOptions) {
    this.#pki = pki;
    this.#revoked = pki.file('');
    const issued = this.#issue(parent, { ...options, extensions: { ...CA_EXTENSIONS, ...options.extensions } });
    this.cert = issued.cert;
    this.key = issued.key;
    this.chain = issued.chain;
    this.serial = issued.serial;
  }

  intermediate(options: CertificateOptions = {}): Authority {
    return new Authority(this.#pki, this, options);
  }

  /** By default for 127.0.0.1, as a server or a client. */
  leaf(options: CertificateOptions = {}): Issued {
    return this.#issue(this, { ...options, extensions: { ...LEAF_EXTENSIONS, ...options.extensions } });
  }

  revoke(serials: readonly string[]): void {
    const line = (serial: string) =>
      `R\t491231000000Z\t250101000000Z,keyCompromise\t${serial}\tunknown\t/CN=${serial}\n`;
    appendFileSync(join(this.#pki.folder, this.#revoked), serials.map(line).join(''));
  }

  /** PEM. */
  crl(options: CrlOptions = {}): string {
    const { number = ++this.#lastNumber, thisUpdate = Date.now() - 60_000, nextUpdate = Date.now() + DAY } = options;
    const numbering = number === null ? '' : `crlnumber = ${this.#pki.file(`${evenHex(number)}\n`)}`;
    const config = this.#config(`database = ${this.#revoked}\n${numbering}`, options);
    const signer = ['-cert', this.#pki.file(this.cert), '-keyfile', this.#pki.file(this.key)];
    const times = ['-crl_lastupdate', stamp(thisUpdate), '-crl_nextupdate', stamp(nextUpdate)];
    const args = ['-config', config, '-crlexts', 'extensions', ...signer, ...times, ...(options.args ?? [])];
    return `${this.#pki.openssl('ca', '-gencrl', ...args)}`;
  }

  #config(settings: string, { extensions = {}, sections = '' }: CrlOptions): string {
    const lines = Object.entries(extensions).flatMap(([name, value]) => (value ? `${name} = ${value}` : []));
    return this.#pki.file(
      `[ca]\ndefault_ca = test\n[test]\n${settings}\nnew_certs_dir = .\ndefault_md = default\nunique_subject = no\n` +
        `policy = any\n[any]\norganizationName = optional\ncommonName = supplied\n[extensions]\n${lines.join('\n')}\n${sections}\n`,
    );
  }

  #issue(parent: Authority | undefined, options: CertificateOptions): Issued {
    const pki = this.#pki;
    const {
      name = randomBytes(4).toString('hex'),
      notBefore = Date.now() - DAY,
      notAfter = Date.now() + 30 * DAY,
    } = options;
    const serial = options.serial ?? evenHex(BigInt(`0x${randomBytes(16).toString('hex')}`));
    const key = options.keyOf?.key ?? `${pki.openssl('genpkey', ...KEYS[options.key ?? 'p256'])}`;
    const subject = name.startsWith('/') ? name : `/CN=${name}`;
    const request = pki.file(pki.openssl('req', '-new', '-key', pki.file(key), '-subj', subject));
    const config = this.#config(`database = ${pki.file('')}\nserial = ${pki.file(`${serial}\n`)}`, options);
    const signer = [
      ...(parent ? ['-cert', pki.file(parent.cert)] : ['-selfsign']),
      '-keyfile',
      pki.file(parent?.key ?? key),
    ];
    const dates = ['-startdate', stamp(notBefore), '-enddate', stamp(notAfter)];
    const out = pki.file('');
    const args = ['-config', config, '-extensions', 'extensions', '-in', request, '-out', out, ...signer, ...dates];
    pki.openssl('ca', '-batch', '-notext', ...args, ...(options.args ?? []));
    const cert = readFileSync(join(pki.folder, out), 'utf8');
    return { cert, key, serial, chain: parent ? cert + parent.chain : '' };
  }
}

export const derOf = (pem: string): Buffer => Buffer.from(pem.replace(/-----[^-]+-----/g, ''), 'base64');
