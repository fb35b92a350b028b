import { isJsonObject, type JsonValue } from '../../json/value.js';

/**
 * What a2a-python 1.1 signs: `json.dumps` with sorted keys, where RFC 8785 is called for. It serves only to name the
 * cause of a refusal; no card passes by it.
 */
export function oldPythonJson(value: JsonValue): string {
  if (Array.isArray(value)) return `[${value.map(oldPythonJson).join(',')}]`;
  if (isJsonObject(value)) {
    const members = Object.entries(value)
      .sort(([left], [right]) => Buffer.compare(Buffer.from(left), Buffer.from(right)))
      .map(([key, member]) => `${oldPythonJson(key)}:${oldPythonJson(member)}`);
    return `{${members.join(',')}}`;
  }
  if (typeof value === 'number' || typeof value === 'bigint') return pythonFloat(Number(value));
  return JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Protobuf holds every JSON number as a double, so Python writes even integers as floats. */
function pythonFloat(value: number): string {
  const magnitude = Math.abs(value);
  if (magnitude >= 1e16 || (magnitude > 0 && magnitude < 1e-4)) {
    return value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
  }
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}
