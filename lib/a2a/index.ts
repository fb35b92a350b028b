export type { BodyKind, Dialect, Direction, PeerBody, PeerItem, PeerPart, TaskState } from './body.js';
export { type ReadOptions, readBody } from './read.js';
