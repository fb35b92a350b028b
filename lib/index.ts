export * from './a2a/index.js';
export * from './boundary/index.js';
export * from './discovery/index.js';
export * from './evidence/index.js';
export * from './json/index.js';
export * from './quarantine/index.js';
