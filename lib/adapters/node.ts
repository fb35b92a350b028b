import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { callOf, type GuardedCall } from './inbound/call.js';
import type { Door } from './inbound/door.js';
import { sendReply } from './inbound/reply.js';

export * from './inbound/index.js';

export type GuardedListener = (request: IncomingMessage, response: ServerResponse, call: GuardedCall) => unknown;

/** A listener for node:http or node:https. If `listener` throws, the peer gets a bare 500 and `onError` the error. */
export function guard(
  door: Door,
  listener: GuardedListener,
  onError: (error: unknown) => void = console.error,
): RequestListener {
  return async (request, response) => {
    try {
      const reply = await door.receive(request, response);
      if (reply === undefined) await listener(request, response, callOf(request));
      else sendReply(response, reply);
    } catch (error) {
      // The status also marks the execution as failed, when it is too late to send it.
      response.statusCode = 500;
      if (response.headersSent) response.destroy();
      else response.end();
      onError(error);
    }
  };
}
