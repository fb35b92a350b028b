import type { IncomingMessage } from 'node:http';
import { TaskNotFoundError } from '@a2a-js/sdk/errors';
import type { A2ARequestHandler, ServerCallContextBuilder, User } from '@a2a-js/sdk/server';
import { type Caller, callOf, type GuardedCall } from '../inbound/call.js';
import type { Delivery } from '../inbound/delivery.js';
import type { Execution } from '../inbound/execution.js';
import { Gateway, type GatewayOptions } from '../inbound/gateway.js';
import { type JsonRpcListener, jsonRpcListener } from './json-rpc.js';
import { guardRequestHandler } from './request-handler.js';
import { buildContext, GuardedUser } from './user.js';

export interface AgentGatewayOptions extends Omit<GatewayOptions, 'contextOfTask'> {
  /** Built around `guardExecutor(executor)`. */
  readonly requestHandler: A2ARequestHandler;
}

export interface SdkOptions {
  readonly requestHandler: A2ARequestHandler;
  readonly userBuilder: (request: IncomingMessage) => Promise<User>;
  readonly contextBuilder: ServerCallContextBuilder;
}

async function contextOfTask(handler: A2ARequestHandler, id: string, caller: Caller): Promise<string | undefined> {
  const context = buildContext({ user: new GuardedUser(caller) });
  try {
    return (await handler.getTask({ id, tenant: caller.tenant, historyLength: 0 }, context)).contextId;
  } catch (error) {
    if (error instanceof TaskNotFoundError) return undefined;
    throw error;
  }
}

/** A gateway for an agent built with `@a2a-js/sdk`. */
export class AgentGateway extends Gateway {
  /** For the SDK's `jsonRpcHandler` and `restHandler`, mounted behind the guard. */
  readonly sdkOptions: SdkOptions;
  /** Serves JSON-RPC behind the guard, where there is no Express. */
  readonly jsonRpc: JsonRpcListener;
  readonly #deliveries = new WeakMap<GuardedCall, Delivery>();

  constructor(options: AgentGatewayOptions) {
    super({ ...options, contextOfTask: (id, caller) => contextOfTask(options.requestHandler, id, caller) }, false);
    const requestHandler = guardRequestHandler(options.requestHandler);
    const userOf = (request: IncomingMessage): User => {
      const call = callOf(request);
      return new GuardedUser(call.caller, this.#deliveries.get(call));
    };
    this.sdkOptions = { requestHandler, userBuilder: async (request) => userOf(request), contextBuilder: buildContext };
    this.jsonRpc = jsonRpcListener(requestHandler, userOf);
  }

  /** A retry goes on as well, since the SDK is the one that can fetch and write its first task. */
  protected override handOver(call: GuardedCall, delivery: Delivery): GuardedCall {
    this.#deliveries.set(call, delivery);
    return call;
  }

  /** The executor ends its own run. If the request handler has not begun by now, it never will. */
  protected override afterResponse(execution: Execution): void {
    if (execution.state === 'claimed') execution.end('released');
  }
}
