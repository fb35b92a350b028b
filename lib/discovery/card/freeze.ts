/** Cached results are shared between callers, so none of them may be able to change one. */
export function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) {
    if (Array.isArray(value)) for (const item of value) deepFreeze(item);
    else for (const key in value) deepFreeze(value[key]);
    Object.freeze(value);
  }
  return value;
}
