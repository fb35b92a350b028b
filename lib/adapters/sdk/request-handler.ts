import { Message, type SendMessageRequest, type StreamResponse, type Task } from '@a2a-js/sdk';
import type { A2ARequestHandler, ServerCallContext } from '@a2a-js/sdk/server';
import type { EarlierRun } from '../inbound/executions.js';
import { guardedUser } from './user.js';

function earlierRun(context: ServerCallContext): EarlierRun | undefined {
  const { delivery } = guardedUser(context.user);
  return delivery !== undefined && 'earlier' in delivery ? delivery.earlier : undefined;
}

/** The SDK fills `tenant` from the URL, which is the peer's to choose. */
function ownTenant<Request>(request: Request, context: ServerCallContext): Request {
  return { ...request, tenant: guardedUser(context.user).caller.tenant };
}

/** Answers a retried message with its first result, and passes everything else to `inner`. */
export function guardRequestHandler(inner: A2ARequestHandler): A2ARequestHandler {
  async function firstResult(
    run: EarlierRun,
    request: SendMessageRequest,
    context: ServerCallContext,
  ): Promise<Message | Task> {
    if (run.reply !== null) return Message.fromJSON(JSON.parse(String(run.reply)));
    const lookup = { id: run.taskId ?? '', tenant: '', historyLength: request.configuration?.historyLength };
    return inner.getTask(ownTenant(lookup, context), context);
  }

  function forward<Request, Result>(
    method: (request: Request, context: ServerCallContext) => Result,
  ): (request: Request, context: ServerCallContext) => Result {
    return (request, context) => method.call(inner, ownTenant(request, context), context);
  }

  return {
    getAgentCard: () => inner.getAgentCard(),
    sendMessage(request, context): Promise<Message | Task> {
      const run = earlierRun(context);
      return run ? firstResult(run, request, context) : inner.sendMessage(ownTenant(request, context), context);
    },
    async *sendMessageStream(request, context): AsyncGenerator<StreamResponse, void, undefined> {
      const run = earlierRun(context);
      if (run === undefined) return yield* inner.sendMessageStream(ownTenant(request, context), context);
      const value = await firstResult(run, request, context);
      yield { payload: 'messageId' in value ? { $case: 'message', value } : { $case: 'task', value } };
    },
    getAuthenticatedExtendedAgentCard: forward(inner.getAuthenticatedExtendedAgentCard),
    getTask: forward(inner.getTask),
    listTasks: forward(inner.listTasks),
    cancelTask: forward(inner.cancelTask),
    resubscribe: forward(inner.resubscribe),
    createTaskPushNotificationConfig: forward(inner.createTaskPushNotificationConfig),
    getTaskPushNotificationConfig: forward(inner.getTaskPushNotificationConfig),
    listTaskPushNotificationConfigs: forward(inner.listTaskPushNotificationConfigs),
    deleteTaskPushNotificationConfig: forward(inner.deleteTaskPushNotificationConfig),
  };
}
