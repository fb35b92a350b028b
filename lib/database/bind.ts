// PostgreSQL's Bind message. The driver's own writes a bytea[] as hex, and copies every value three more times,
// which for a batch of receipts costs more than signing them.
import type { SqlValue } from './database.js';

type Bytes = readonly (Buffer | null)[];

/** Bytes and arrays of bytes go in binary form, and all else as text. */
type Parameter = Buffer | Bytes | string | null;

const BYTEA_OID = 17;
const ARRAY_HEADER_BYTES = 20;
const NEEDS_ESCAPE = /["\\]/;

const textOf = (value: SqlValue): string => (value instanceof Date ? value.toISOString() : String(value));

const isPlainText = (value: SqlValue): boolean => typeof value === 'string' && !NEEDS_ESCAPE.test(value);
const isPresent = (value: SqlValue): boolean => value !== null;

function elementLiteral(value: SqlValue): string {
  if (value === null) return 'NULL';
  return typeof value === 'object' || typeof value === 'string'
    ? `"${textOf(value).replace(/["\\]/g, '\\$&')}"`
    : String(value);
}

function toParameter(value: SqlValue): Parameter {
  if (value === null || value instanceof Uint8Array) return value;
  if (!Array.isArray(value)) return textOf(value);
  if (value.find(isPresent) instanceof Uint8Array) return value as Bytes;
  return value.length > 0 && value.every(isPlainText)
    ? `{"${value.join('","')}"}`
    : `{${value.map(elementLiteral).join()}}`;
}

function sizeOf(parameter: Parameter): number {
  if (!Array.isArray(parameter)) return parameter === null ? 0 : Buffer.byteLength(parameter as Buffer | string);
  let size = ARRAY_HEADER_BYTES;
  for (const element of parameter as Bytes) size += 4 + (element?.length ?? 0);
  return size;
}

/** Writes the value after its length, and gives the offset that follows. */
function write(message: Buffer, offset: number, parameter: Parameter): number {
  if (parameter === null) return message.writeInt32BE(-1, offset);
  let end = offset + 4;
  if (typeof parameter === 'string') {
    end += message.write(parameter, end);
  } else if (parameter instanceof Uint8Array) {
    message.set(parameter, end);
    end += parameter.length;
  } else {
    // One dimension, whether any element is null, their type, their number, and the first index.
    for (const word of [1, Number(parameter.includes(null)), BYTEA_OID, parameter.length, 1]) {
      end = message.writeInt32BE(word, end);
    }
    for (const element of parameter) end = write(message, end, element);
  }
  message.writeInt32BE(end - offset - 4, offset);
  return end;
}

/** Binds the unnamed statement to the unnamed portal, with its results as text. */
export function bindMessage(values: readonly SqlValue[]): Buffer {
  const parameters = values.map(toParameter);
  const message = Buffer.allocUnsafe(parameters.reduce((size: number, one) => size + 6 + sizeOf(one), 13));
  message.write('B');
  let offset = message.writeInt32BE(message.length - 1, 1);
  offset = message.writeInt16BE(0, offset);
  offset = message.writeInt16BE(parameters.length, offset);
  for (const parameter of parameters) offset = message.writeInt16BE(typeof parameter === 'string' ? 0 : 1, offset);
  offset = message.writeInt16BE(parameters.length, offset);
  for (const parameter of parameters) offset = write(message, offset, parameter);
  message.writeInt16BE(0, offset);
  return message;
}
