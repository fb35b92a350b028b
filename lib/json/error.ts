export interface ErrorPlace {
  /** Position of the offending byte in the input. */
  readonly offset?: number;
  /** Where in the document. A key that nobody declared shows as its position, because keys are peer text. */
  readonly path?: string;
}

/** Every error that this package throws on purpose. No part of it holds a character of peer text. */
export class AirlockError<Code extends string = string> extends Error {
  override readonly name: string = 'AirlockError';
  readonly code: Code;
  readonly offset: number | undefined;
  readonly path: string | undefined;

  constructor(code: Code, message: string, place: ErrorPlace = {}) {
    super(message);
    this.code = code;
    this.offset = place.offset;
    this.path = place.path;
  }
}
