import { Message, type SendMessageRequest, type StreamResponse, type Task } from '@a2a-js/sdk';
import { TaskNotFoundError } from '@a2a-js/sdk/errors';
import type { A2ARequestHandler, ServerCallContext } from '@a2a-js/sdk/server';
import type { Delivery } from '../inbound/delivery.js';
import type { EarlierRun } from '../inbound/executions.js';
import { refuse } from '../reasons.js';
import { deliveryOf, guardedUser } from './user.js';

/** The start is stored before the SDK has the message: an error from its executor would fail the task for good. */
async function begin(context: ServerCallContext): Promise<Delivery> {
  const delivery = deliveryOf(context);
  if ('execution' in delivery && !(await delivery.execution.start())) throw refuse('not_run');
  return delivery;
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
    return inner.getTask(ownTenant(lookup, context), context).catch((error) => {
      // "No such task" would read as if the message had never run.
      throw error instanceof TaskNotFoundError ? refuse('already_executed') : error;
    });
  }

  function forward<Request, Result>(
    method: (request: Request, context: ServerCallContext) => Result,
  ): (request: Request, context: ServerCallContext) => Result {
    return (request, context) => method.call(inner, ownTenant(request, context), context);
  }

  return {
    getAgentCard: () => inner.getAgentCard(),
    async sendMessage(request, context): Promise<Message | Task> {
      const delivery = await begin(context);
      if ('earlier' in delivery) return firstResult(delivery.earlier, request, context);
      try {
        return await inner.sendMessage(ownTenant(request, context), context);
      } finally {
        delivery.execution.releaseIfUnused();
      }
    },
    async *sendMessageStream(request, context): AsyncGenerator<StreamResponse, void, undefined> {
      const delivery = await begin(context);
      if ('execution' in delivery) {
        try {
          return yield* inner.sendMessageStream(ownTenant(request, context), context);
        } finally {
          delivery.execution.releaseIfUnused();
        }
      }
      const value = await firstResult(delivery.earlier, request, context);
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
