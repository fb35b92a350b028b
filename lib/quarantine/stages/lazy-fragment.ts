import { DOCUMENTS, type Fragment } from '../documents.js';

const SOURCE = Symbol('fragment');

/** The source is an object of its own, so that freezing the result does not keep it from being parsed only once. */
interface Holder {
  readonly [SOURCE]: { bytes: Uint8Array | undefined; fragment: Fragment | undefined };
}

// One getter for all results, because a closure for each would give each a hidden class of its own.
const FRAGMENT: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: Holder): Fragment | undefined {
    const source = this[SOURCE];
    if (source.bytes !== undefined) source.fragment = DOCUMENTS.fragment.read(source.bytes);
    source.bytes = undefined;
    return source.fragment;
  },
  set(this: Holder, value: unknown): void {
    Object.defineProperty(this, 'fragment', { value, writable: true });
  },
};

/** Adds `fragment`, which is parsed only when it is read, since most callers want the sealed text alone. */
export function withFragment<Result extends object>(
  result: Result,
  bytes: Uint8Array,
): Result & { readonly fragment: Fragment } {
  Object.defineProperty(result, SOURCE, { value: { bytes, fragment: undefined } });
  return Object.defineProperty(result, 'fragment', FRAGMENT) as never;
}
