import type { IncomingMessage, ServerResponse } from 'node:http';
import { Extensions } from '@a2a-js/sdk';
import { LegacyJsonRpcTransportHandler } from '@a2a-js/sdk/compat/v0_3/server';
import { type A2ARequestHandler, JsonRpcTransportHandler, type User, validateVersion } from '@a2a-js/sdk/server';
import { sseEvent } from '../../a2a/write.js';
import type { JsonValue } from '../../json/value.js';
import { callOf } from '../inbound/call.js';
import { resultReply, sendReply } from '../inbound/reply.js';
import { buildContext } from './user.js';

export type JsonRpcListener = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** The SDK serves HTTP only through Express. This serves its JSON-RPC binding on a bare request and response. */
export function jsonRpcListener(
  handler: A2ARequestHandler,
  userOf: (request: IncomingMessage) => User,
): JsonRpcListener {
  const current = {
    version: '1.0',
    extensionsHeader: 'a2a-extensions',
    transport: new JsonRpcTransportHandler(handler),
    toError: JsonRpcTransportHandler.mapToJSONRPCError,
  };
  const legacy = {
    version: '0.3',
    extensionsHeader: 'x-a2a-extensions',
    transport: new LegacyJsonRpcTransportHandler(handler),
    toError: LegacyJsonRpcTransportHandler.mapToLegacyJSONRPCError,
  };
  return async (request, response) => {
    const { body, dialect } = callOf(request);
    const { version, extensionsHeader, transport, toError } = dialect === '0.3-jsonrpc' ? legacy : current;
    const extensions = Extensions.parseServiceParameter(request.headers[extensionsHeader] as string | undefined);
    const context = buildContext({ user: userOf(request), extensions, requestedVersion: version });
    const send = (answer: unknown, asEvent: boolean): void => {
      if (response.headersSent) return void response.write(sseEvent(answer as JsonValue));
      if (context.activatedExtensions) response.setHeader(extensionsHeader, context.activatedExtensions);
      const reply = resultReply(answer as JsonValue, asEvent);
      if (asEvent) response.writeHead(200, { ...reply.headers, 'cache-control': 'no-cache' }).write(reply.payload);
      else sendReply(response, reply);
    };
    try {
      validateVersion(version, await handler.getAgentCard(), 'JSONRPC');
      const answer = await transport.handle(body, context);
      // The stream is read to its end even if the peer leaves, because reading it is what updates the task store.
      if (Symbol.asyncIterator in answer) for await (const event of answer) send(event, true);
      else send(answer, false);
    } catch (error) {
      send({ jsonrpc: '2.0', id: body.id ?? null, error: toError(error) }, false);
    }
    response.end();
  };
}
