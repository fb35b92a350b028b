import { restOperation } from '../../a2a/routes.js';
import { carriesMessage, METHODS } from '../../a2a/vocabulary.js';
import { writerOf } from '../../a2a/write.js';
import type { CardInterface } from '../../discovery/card/types.js';
import { refuse } from '../reasons.js';
import type { Question } from './answer.js';

/** The little that we read of our own request. */
interface OwnParameters {
  message?: { messageId?: string; taskId?: string; contextId?: string };
  id?: string;
  taskId?: string;
}

export interface OwnRequest extends Question {
  readonly body: string | undefined;
  readonly taskId: string | undefined;
  readonly contextId: string | undefined;
}

const TASK_IN_PATH = /\/tasks\/([^/]+?)(?::cancel|:subscribe|\/pushNotificationConfigs.*)?$/;

function isAtEndpoint(url: URL, endpoint: URL, isRpc: boolean): boolean {
  if (isRpc) return url.href === endpoint.href;
  // A server may decode an escaped slash before it resolves the dots beside it.
  const climbs = /(?:\/|%2f|%5c)(?:\.|%2e){2}(?:\/|%2f|%5c|$)/i.test(url.pathname);
  return !climbs && url.href.startsWith(`${endpoint.href.replace(/\/+$/, '')}/`);
}

/** Refuses a request that is not an A2A call to the approved interface. A first message is given a context. */
export function readOwnRequest(
  approved: CardInterface,
  { url, method, body }: { readonly url: URL; readonly method: string; readonly body: string | undefined },
  newContextId: (messageId: string) => string,
): OwnRequest {
  const isRpc = approved.protocol_binding === 'JSONRPC';
  if (!isAtEndpoint(url, new URL(approved.url), isRpc)) throw refuse('endpoint_not_approved');
  const value = JSON.parse(body ?? '{}');
  const operation = isRpc ? METHODS.get(value.method)?.operation : restOperation(method, url.pathname);
  if (operation === undefined || operation === 'GetExtendedAgentCard') throw refuse('operation_not_supported');
  const version = approved.protocol_version.startsWith('0.') ? '0.3' : '1.0';
  const question = {
    operation,
    writer: writerOf(version, isRpc),
    rpcId: value.id ?? null,
  };

  const { message, taskId, id }: OwnParameters = (isRpc ? value.params : value) ?? {};
  if (!carriesMessage(operation) || message === undefined) {
    const inPath = TASK_IN_PATH.exec(url.pathname)?.[1];
    return {
      ...question,
      body,
      taskId: isRpc ? (taskId ?? id) : inPath && decodeURIComponent(inPath),
      contextId: undefined,
    };
  }
  if (message.contextId || message.taskId) {
    return { ...question, body, taskId: message.taskId || undefined, contextId: message.contextId || undefined };
  }
  message.contextId = newContextId(message.messageId ?? '');
  return { ...question, body: JSON.stringify(value), taskId: undefined, contextId: message.contextId };
}
