import type { IncomingMessage, ServerResponse } from 'node:http';
import { callOf } from './inbound/call.js';
import type { Door } from './inbound/door.js';
import { sendReply } from './inbound/reply.js';

export * from './inbound/index.js';

type Middleware = (request: IncomingMessage, response: ServerResponse, next: (error?: unknown) => void) => void;

/** Middleware that reads the body itself, so it goes ahead of any body parser. It sets `req.body` to the rebuilt request. */
export function guard(door: Door): Middleware {
  return (request, response, next) => {
    door
      .receive(request, response)
      .then((reply) => {
        if (reply !== undefined) return sendReply(response, reply);
        // The parser of Express 4 goes by `_body`, and that of Express 5 by the request having ended.
        Object.assign(request, { body: callOf(request).body, _body: true });
        return next();
      })
      .catch(next);
  };
}
