import type { IncomingMessage, ServerResponse } from 'node:http';
import { callOf } from './inbound/call.js';
import type { Door } from './inbound/door.js';
import { sendReply } from './inbound/reply.js';
import { parsedQuery } from './inbound/request-line.js';

export * from './inbound/index.js';

type Middleware = (request: IncomingMessage, response: ServerResponse, next: (error?: unknown) => void) => void;

/** Middleware that reads the body itself, so it goes ahead of any body parser. It sets `req.body` to the rebuilt request. */
export function guard(door: Door): Middleware {
  return (request, response, next) => {
    const { url } = request;
    door
      .receive(request, response)
      .then((reply) => {
        if (reply !== undefined) return sendReply(response, reply);
        // The parser of Express 4 goes by `_body`, and that of Express 5 by the request having ended.
        Object.assign(request, { body: callOf(request).body, _body: true });
        // Express 4 has parsed the query already, where Express 5 parses it at each use.
        if (request.url !== url && Object.hasOwn(request, 'query'))
          Object.assign(request, { query: parsedQuery(request) });
        return next();
      })
      .catch(next);
  };
}
