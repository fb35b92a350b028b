export { activeKernel, type Kernel } from './addon.js';
export { type CanonicalizeOptions, canonicalize, canonicalizeAsync, canonicalizeValue } from './canonicalize.js';
export { AirlockError } from './error.js';
export type { Finding } from './findings.js';
export { type Inspection, type InspectOptions, Inspector, inspect, inspectAsync } from './inspect.js';
export type { JsonOptions } from './limits.js';
export { parse } from './parse.js';
export type { JsonErrorCode } from './refusal.js';
export {
  CODES,
  type Code,
  type ScreenDirection,
  type ScreenOptions,
  type ScreenRule,
  type Strength,
  screen,
  screenTexts,
  type TextFinding,
} from './screen.js';
export { sha256 } from './sha256.js';
export type { ByteSource, StreamOptions } from './stream.js';
export type { JsonObject, JsonValue } from './value.js';
