// One server under test, in a process of its own. Guarded or not, it gives every message the same short answer.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { AgentCard, Message } from '@a2a-js/sdk';
import { AgentEvent, type AgentExecutor, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { jsonRpcHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import { Airlock } from 'a2a-airlock';
import { guard as guardExpress } from 'a2a-airlock/express';
import { guard as guardFastify } from 'a2a-airlock/fastify';
import { callOf, Gateway, guard } from 'a2a-airlock/node';
import { AgentGateway, guardExecutor } from 'a2a-airlock/server';
import express from 'express';
import Fastify from 'fastify';

export type ServerName = keyof typeof SERVERS;

const [name, configPath] = process.argv.slice(2) as [ServerName, string | undefined];
const REPLY = { messageId: 'r-1', role: 'ROLE_AGENT', parts: [{ text: 'Noted.' }] };
const BODY_LIMIT = 5 << 20;

const options = configPath
  ? {
      airlock: await Airlock.open(configPath),
      target: 'desk',
      authenticate: () => ({ tenant: 'acme', source: 'booker' }),
    }
  : undefined;
let gateway = options && new Gateway(options);

function answer(request: IncomingMessage, body: unknown): object {
  const result = { message: REPLY };
  if (gateway) callOf(request).content?.remember(result);
  return { jsonrpc: '2.0', id: (body as { id: unknown }).id, result };
}

const SERVERS = {
  'node:http'(): Server {
    if (gateway)
      return createServer(
        guard(gateway, (request, response, { body }) => response.end(JSON.stringify(answer(request, body)))),
      );
    return createServer((request, response) => {
      const chunks: Buffer[] = [];
      request.on('data', (chunk) => chunks.push(chunk));
      request.on('end', () => response.end(JSON.stringify(answer(request, JSON.parse(String(Buffer.concat(chunks)))))));
    });
  },
  async Fastify(): Promise<Server> {
    const app = Fastify({ bodyLimit: BODY_LIMIT });
    if (gateway) guardFastify(app, gateway);
    await app.post('/', async (request) => answer(request.raw, request.body)).ready();
    return app.server;
  },
  Express(): Server {
    const reader = gateway ? guardExpress(gateway) : express.json({ limit: BODY_LIMIT });
    return createServer(
      express().post('/', reader, (request, response) => response.json(answer(request, request.body))),
    );
  },
  'Express and the SDK'(): Server {
    const executor: AgentExecutor = {
      execute: async (_, bus) => bus.publish(AgentEvent.message(Message.fromJSON(REPLY))),
      cancelTask: async () => {},
    };
    const card = AgentCard.fromJSON({ supportedInterfaces: [{ protocolBinding: 'JSONRPC', protocolVersion: '1.0' }] });
    const requestHandler = new DefaultRequestHandler(
      card,
      new InMemoryTaskStore(),
      options ? guardExecutor(executor) : executor,
    );
    if (!options) {
      const handler = jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication });
      return createServer(express().use(express.json({ limit: BODY_LIMIT }), handler));
    }
    const agent = new AgentGateway({ ...options, requestHandler });
    gateway = agent;
    return createServer(express().use(guardExpress(agent), jsonRpcHandler(agent.sdkOptions)));
  },
};

const server = await SERVERS[name]();
await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');

// Its timer costs a little, so it runs only between the parent's two messages.
const delay = monitorEventLoopDelay({ resolution: 1 });
process.on('message', (command) => {
  if (command === 'watch') {
    delay.reset();
    delay.enable();
  } else {
    delay.disable();
  }
  process.send?.(delay.max / 1e6);
});
process.send?.((server.address() as AddressInfo).port);

await once(process, 'disconnect');
server.close().closeAllConnections();
await gateway?.close();
await options?.airlock.close();
