import type { FastifyInstance } from 'fastify';
import { callOf } from './inbound/call.js';
import type { Door } from './inbound/door.js';
import { parsedQuery } from './inbound/request-line.js';

export * from './inbound/index.js';

/**
 * Guards every route of one Fastify scope, whose `request.body` becomes the rebuilt request. It replaces the scope's
 * body parsers, so give the A2A routes a `register` call of their own.
 */
export function guard(scope: FastifyInstance, door: Door): void {
  scope.addHook('preParsing', (request, reply, _payload, done) => {
    const { url } = request.raw;
    door.receive(request.raw, reply.raw).then((refusal) => {
      if (refusal !== undefined) return void reply.code(refusal.status).headers(refusal.headers).send(refusal.payload);
      if (request.raw.url !== url) request.query = parsedQuery(request.raw);
      done();
    }, done);
  });
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser('*', (request, _payload, done) => done(null, callOf(request).body));
}
