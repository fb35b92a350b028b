import { addon } from './addon.js';
import { ChunkReader } from './chunk-reader.js';
import { type Finding, type NativeFinding, readFindings, readSafeFindings } from './findings.js';
import { type JsonOptions, maxBytesOf, maxDepthOf } from './limits.js';
import { explainRefusal } from './refusal.js';
import { type PreparedScreen, prepareScreen, type ScreenOptions } from './screen.js';
import { type ByteSource, drain, isQuickAtOnce, type NativeStream, type StreamOptions } from './stream.js';

export interface InspectOptions extends JsonOptions, ScreenOptions {
  /** Write findings' paths as an error's are, with no key but the declared ones, so that they can be logged. */
  readonly safePaths?: boolean | undefined;
}

export interface Inspection {
  /** Of the exact bytes. */
  readonly sha256: string;
  /** Of the RFC 8785 form, in which a big integer keeps its digits. */
  readonly canonicalSha256: string;
  /** In document order. */
  readonly findings: Finding[];
}

/** Both digests in one string, with the findings if there are any. */
type NativeInspection = string | readonly [digests: string, findings: NativeFinding[]];

interface InspectFunctions {
  inspect(bytes: Uint8Array, maxBytes: number, maxDepth: number, screen: PreparedScreen): NativeInspection;
  openInspection(maxBytes: number, maxDepth: number, screen: PreparedScreen): NativeStream<NativeInspection>;
  screenDocument(
    bytes: Uint8Array,
    maxBytes: number,
    maxDepth: number,
    screen: PreparedScreen,
  ): NativeFinding[] | undefined;
}

/** Checks that the bytes are strict JSON, takes both digests and screens every key and string, in one native call. */
export function inspect(bytes: Uint8Array, options?: InspectOptions): Inspection {
  const native = addon<InspectFunctions>();
  try {
    return readInspection(
      native.inspect(bytes, maxBytesOf(options), maxDepthOf(options), prepareScreen(options)),
      options,
    );
  } catch (thrown) {
    throw explainRefusal(thrown, options);
  }
}

/** The findings of `inspect`, without the cost of its digests. */
export function screenDocument(bytes: Uint8Array, options?: InspectOptions): Finding[] {
  const native = addon<InspectFunctions>();
  try {
    return findingsOf(
      native.screenDocument(bytes, maxBytesOf(options), maxDepthOf(options), prepareScreen(options)),
      options,
    );
  } catch (thrown) {
    throw explainRefusal(thrown, options);
  }
}

/** As `inspect`, off the event loop. */
export async function inspectAsync(source: ByteSource, options?: InspectOptions & StreamOptions): Promise<Inspection> {
  if (isQuickAtOnce(source, options)) return inspect(source, options);
  return readInspection(await drain(source, openInspection(options), options), options);
}

/** As `inspect`, a chunk at a time. It throws at the first bad byte, and throws the same error at every later call. */
export class Inspector {
  readonly #options: InspectOptions | undefined;
  readonly #reader: ChunkReader<NativeInspection>;

  constructor(options?: InspectOptions) {
    this.#options = options;
    this.#reader = new ChunkReader(openInspection(options), options);
  }

  /** The chunk is copied, so its memory may be reused at once. */
  write(chunk: Uint8Array): void {
    this.#reader.write(chunk);
  }

  end(): Inspection {
    return readInspection(this.#reader.end(), this.#options);
  }

  /** Frees the memory of a document that will not be ended, without waiting for the garbage collector. */
  close(): void {
    this.#reader.close();
  }
}

function openInspection(options: InspectOptions | undefined): NativeStream<NativeInspection> {
  return addon<InspectFunctions>().openInspection(maxBytesOf(options), maxDepthOf(options), prepareScreen(options));
}

function findingsOf(native: NativeFinding[] | undefined, options: InspectOptions | undefined): Finding[] {
  if (native === undefined) return [];
  return options?.safePaths ? readSafeFindings(native, options.declaredKeys) : readFindings(native);
}

function readInspection(native: NativeInspection, options: InspectOptions | undefined): Inspection {
  const digests = typeof native === 'string' ? native : native[0];
  const findings = findingsOf(typeof native === 'string' ? undefined : native[1], options);
  return { sha256: digests.slice(0, 64), canonicalSha256: digests.slice(64), findings };
}
