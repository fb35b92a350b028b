export { activeKernel, type Kernel } from './addon.js';
export { AirlockError } from './error.js';
export { sha256 } from './sha256.js';
export type { JsonObject, JsonValue } from './value.js';
