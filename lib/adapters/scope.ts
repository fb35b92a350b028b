import { hash } from 'node:crypto';

/** Every turn of one A2A context with one peer shares a work scope, whichever way it travels. */
export function workScopeOf(tenant: string, peer: string, contextId: string): string {
  return hash('sha256', JSON.stringify(['scope', tenant, peer, contextId]));
}

/**
 * The context of a first message, shaped as a version 8 UUID for peers that expect one. It is derived and not random,
 * so that a retry lands in the same work scope.
 */
export function firstContextId(tenant: string, source: string, target: string, messageId: string): string {
  const hex = hash('sha256', JSON.stringify(['context', tenant, source, target, messageId]));
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(12, 15)}-8${hex.slice(15, 18)}-${hex.slice(18, 30)}`;
}
