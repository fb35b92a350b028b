// An @a2a-js/sdk agent behind the airlock, on both bindings and both versions.
//
//   BOOKER_TOKEN=secret node examples/guarded-agent.mjs [DIR/airlock.json]
//
// Without a configuration it runs in memory. It prints its address and serves until it is stopped.
import { hash, randomUUID, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { AgentCard, Message } from '@a2a-js/sdk';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { agentCardHandler, jsonRpcHandler, restHandler } from '@a2a-js/sdk/server/express';
import { Airlock, SEAL_INSTRUCTIONS } from 'a2a-airlock';
import { guard } from 'a2a-airlock/express';
import { AgentGateway, contentOf, guardExecutor } from 'a2a-airlock/server';
import express from 'express';

const [configPath] = process.argv.slice(2);
const { BOOKER_TOKEN, PORT = 0 } = process.env;
if (!BOOKER_TOKEN) throw new Error('Set BOOKER_TOKEN to the token that the peer will send.');

/** Your model goes here. This one only counts what it is shown. */
async function askModel({ turns }) {
  return `Noted. That is turn ${turns.length} of our conversation.`;
}

const executor = {
  async execute(context, bus) {
    const content = contentOf(context);
    const earlier = (await content.history()).items.map(({ text }) => text);
    const text = await askModel({ system: SEAL_INSTRUCTIONS, turns: [...earlier, content.text] });
    const reply = { messageId: randomUUID(), contextId: context.contextId, role: 'ROLE_AGENT', parts: [{ text }] };
    bus.publish(AgentEvent.message(Message.fromJSON(reply)));
  },
  async cancelTask() {},
};

function authenticate({ headers: { authorization = '' } }) {
  const digest = (text) => hash('sha256', text, 'buffer');
  if (!timingSafeEqual(digest(authorization), digest(`Bearer ${BOOKER_TOKEN}`))) return undefined;
  return { tenant: 'acme', source: 'booker' };
}

const airlock = await (configPath
  ? Airlock.open(configPath)
  : Airlock.ephemeral({ peers: [{ source: 'booker', target: 'desk' }] }));

const app = express();
const server = app.listen(PORT, '127.0.0.1');
await once(server, 'listening');
const origin = `http://127.0.0.1:${server.address().port}`;

const card = AgentCard.fromJSON({
  name: 'Travel desk',
  description: 'Takes booking requests',
  version: '1.0.0',
  capabilities: { streaming: true },
  supportedInterfaces: ['1.0', '0.3'].flatMap((protocolVersion) => [
    { url: `${origin}/rpc`, protocolBinding: 'JSONRPC', protocolVersion },
    { url: `${origin}/rest`, protocolBinding: 'HTTP+JSON', protocolVersion },
  ]),
});
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), guardExecutor(executor));
const gateway = new AgentGateway({
  airlock,
  target: 'desk',
  requestHandler,
  authenticate,
  onRefusal: ({ reason }, caller) => console.error(`refused ${caller?.source ?? 'a stranger'}: ${reason}`),
});
const options = { ...gateway.sdkOptions, legacyCompat: { enabled: true } };
app.use('/.well-known/agent-card.json', agentCardHandler({ agentCardProvider: requestHandler }));
app.use('/rpc', guard(gateway), jsonRpcHandler(options));
app.use('/rest', guard(gateway), restHandler(options));
console.log(origin);

await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
await once(server.close(), 'close');
await gateway.close();
await airlock.close();
