export type { BodyKind, Dialect, Direction, TaskState } from './body.js';
