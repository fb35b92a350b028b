import { AirlockError } from '../json/error.js';

/** Says in which file or field an error arose, whether `read` throws or rejects. */
export function within<Value>(place: string, read: () => Value): Value {
  const rethrow = (error: unknown): never => {
    if (!(error instanceof AirlockError) || error.message.includes(place)) throw error;
    throw new AirlockError(error.code, `${place}: ${error.message}`, error);
  };
  try {
    const value = read();
    return value instanceof Promise ? (value.catch(rethrow) as Value) : value;
  } catch (error) {
    return rethrow(error);
  }
}
