import { DOCUMENTS, type Fragment } from '../documents.js';

const SOURCE = Symbol('fragment');

interface Holder {
  [SOURCE]: Uint8Array | Fragment;
}

// One getter for all results, because a closure for each would give each a hidden class of its own.
const FRAGMENT: PropertyDescriptor = {
  enumerable: true,
  get(this: Holder): Fragment {
    const source = this[SOURCE];
    if (!(source instanceof Uint8Array)) return source;
    const fragment = DOCUMENTS.fragment.read(source);
    Reflect.set(this, SOURCE, fragment);
    return fragment;
  },
};

/** Adds `fragment`, which is parsed only when it is read, since most callers want the sealed text alone. */
export function withFragment<Result extends object>(
  result: Result,
  bytes: Uint8Array,
): Result & { readonly fragment: Fragment } {
  Object.defineProperty(result, SOURCE, { value: bytes, writable: true });
  return Object.defineProperty(result, 'fragment', FRAGMENT) as never;
}
