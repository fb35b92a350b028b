export { AirlockError } from './error.js';
export type { JsonObject, JsonValue } from './value.js';
