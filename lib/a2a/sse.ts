import { isUtf8 } from 'node:buffer';
import { AirlockError } from '../json/error.js';

const BYTE_ORDER_MARK = '\xef\xbb\xbf';
/** Room for the field name of a line that is still arriving. */
const FIELD_NAME_BYTES = 16;

/** One character a byte, so that the parser's strings turn back into the exact bytes. Line ends become LF. */
async function* byteStrings(source: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let opening: string | undefined = '';
  let afterReturn = false;
  try {
    for await (const chunk of source) {
      let text = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString('latin1');
      if (opening !== undefined) {
        // The parser drops a byte-order mark only if it comes in one piece.
        text = opening + text;
        opening = BYTE_ORDER_MARK.startsWith(text) ? text : undefined;
      }
      if (opening !== undefined || text === '') continue;
      if (afterReturn && text.startsWith('\n')) text = text.slice(1);
      afterReturn = text.endsWith('\r');
      // The parser is quadratic in a chunk of bare CRs, and holds back a CR that ends one.
      yield text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
    }
  } catch (error) {
    throw error instanceof AirlockError ? error : new AirlockError('stream_cut', 'The stream broke off');
  }
}

/**
 * Yields, for each chunk that completes any, the exact data bytes of those server-sent events. Throws AirlockError
 * `invalid_stream`, `too_large` or `stream_cut`, after yielding the good events that came before the fault.
 */
export async function* sseEvents(
  source: AsyncIterable<Uint8Array>,
  { maxEventBytes }: { readonly maxEventBytes: number },
): AsyncGenerator<Buffer[]> {
  const { createParser } = await import('eventsource-parser');
  const events: Buffer[] = [];
  let fault: AirlockError | undefined;
  const tooLarge = (): AirlockError => new AirlockError('too_large', `An event is over ${maxEventBytes} bytes`);
  const parser = createParser({
    maxBufferSize: maxEventBytes + FIELD_NAME_BYTES,
    onError(error): void {
      if (error.type === 'max-buffer-size-exceeded') fault ??= tooLarge();
    },
    onEvent({ data }): void {
      if (fault !== undefined || data === '') return;
      const bytes = Buffer.from(data, 'latin1');
      if (bytes.length > maxEventBytes) fault = tooLarge();
      else if (!isUtf8(bytes)) fault = new AirlockError('invalid_stream', 'An event is not UTF-8');
      else events.push(bytes);
    },
  });
  for await (const text of byteStrings(source)) {
    parser.feed(text);
    if (events.length > 0) yield events.splice(0);
    if (fault !== undefined) throw fault;
  }
  parser.feed('\n\n');
  if (events.length > 0 || fault !== undefined)
    throw new AirlockError('stream_cut', 'The stream ended inside an event');
}
