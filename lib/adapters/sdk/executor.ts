import { Message } from '@a2a-js/sdk';
import {
  type AgentExecutionEvent,
  type AgentExecutor,
  type ExecutionEventBus,
  RequestContext,
} from '@a2a-js/sdk/server';
import type { Caller, SealedContent } from '../inbound/call.js';
import type { Delivery } from '../inbound/delivery.js';
import { refuse } from '../reasons.js';
import { deliveryOf, guardedUser } from './user.js';

/** A retry is answered before it reaches an executor, so the delivery here is a new one. */
function newDelivery({ context }: RequestContext): Extract<Delivery, { content: unknown }> {
  const delivery = deliveryOf(context);
  if ('earlier' in delivery) throw refuse('already_executed');
  return delivery;
}

/** For an executor: the message's findings, its scope and the earlier turns. */
export function contentOf(context: RequestContext): Omit<SealedContent, 'remember' | 'release'> {
  return newDelivery(context).content;
}

/** For an executor: what `authenticate` returned. */
export function callerOf({ context }: RequestContext): Caller {
  return guardedUser(context.user).caller;
}

/** A copy, since the SDK stores the original's message if the executor throws. */
function withSealedMessage(original: RequestContext, text: string): RequestContext {
  const { request, taskId, contextId, context, task, referenceTasks } = original;
  const part = {
    content: { $case: 'text', value: text } as const,
    mediaType: 'text/plain',
    filename: '',
    metadata: {},
  };
  const message = { ...original.userMessage, parts: [part] };
  // The SDK has already stored the push configuration, whose credentials are the peer's words.
  const configuration = request.configuration && { ...request.configuration, taskPushNotificationConfig: undefined };
  return new RequestContext({ ...request, message, configuration }, taskId, contextId, context, task, referenceTasks);
}

/** Executors put the message that they were given into the task's history, where the reference belongs. */
function withReference(event: AgentExecutionEvent, reference: Message): AgentExecutionEvent {
  if (event.kind !== 'task') return event;
  const history = event.data.history?.map((message) =>
    message.messageId === reference.messageId ? reference : message,
  );
  return { ...event, data: { ...event.data, history } };
}

function withPublish(bus: ExecutionEventBus, publish: ExecutionEventBus['publish']): ExecutionEventBus {
  const proxy: ExecutionEventBus = new Proxy(bus, {
    get(target, name): unknown {
      const member = name === 'publish' ? publish : Reflect.get(target, name);
      if (typeof member !== 'function') return member;
      return (...values: unknown[]) => {
        const result = member.apply(target, values);
        return result === target ? proxy : result;
      };
    },
  });
  return proxy;
}

/** Gives `executor` the sealed message, once, and records its run. */
export function guardExecutor(executor: AgentExecutor): AgentExecutor {
  return {
    cancelTask: (taskId, bus) => executor.cancelTask(taskId, bus),
    async execute(context, bus): Promise<void> {
      const { content, execution } = newDelivery(context);
      if (!execution.use(context.taskId)) throw refuse('not_run');
      let reply: string | undefined;
      const publish = (event: AgentExecutionEvent): void => {
        // A task can be fetched again for a retry, but the SDK keeps no bare message.
        if (event.kind === 'message') reply ??= JSON.stringify(Message.toJSON(event.data));
        bus.publish(withReference(event, context.userMessage));
      };
      try {
        await executor.execute(withSealedMessage(context, content.text), withPublish(bus, publish));
      } finally {
        execution.end('done', reply);
      }
    },
  };
}
