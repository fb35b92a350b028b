import type { FastifyInstance } from 'fastify';
import { callOf } from './inbound/call.js';
import type { Door } from './inbound/door.js';

export * from './inbound/index.js';

/**
 * Guards every route of one Fastify scope, whose `request.body` becomes the rebuilt request. It replaces the scope's
 * body parsers, so give the A2A routes a `register` call of their own.
 */
export function guard(scope: FastifyInstance, door: Door): void {
  scope.addHook('preParsing', (request, reply, _payload, done) => {
    door.receive(request.raw, reply.raw).then((refusal) => {
      if (refusal === undefined) done();
      else reply.code(refusal.status).headers(refusal.headers).send(refusal.payload);
    }, done);
  });
  scope.removeAllContentTypeParsers();
  scope.addContentTypeParser('*', (request, _payload, done) => done(null, callOf(request).body));
}
