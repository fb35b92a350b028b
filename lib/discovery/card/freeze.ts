/** Cached results are shared between callers, so none of them may be able to change one. */
export function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) {
    for (const member of Array.isArray(value) ? value : Object.values(value)) deepFreeze(member);
    Object.freeze(value);
  }
  return value;
}
