// An agent that kills its own process after the load or in the executor. A GET lists the interrupted runs.
import { createServer } from 'node:http';
import { AgentCard, Message } from '@a2a-js/sdk';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { Airlock } from 'a2a-airlock';
import { guard } from 'a2a-airlock/node';
import { AgentGateway, guardExecutor } from 'a2a-airlock/server';

const [configPath, diesAt] = process.argv.slice(2);
const reach = (point) => point === diesAt && process.kill(process.pid, 'SIGKILL');

let runs = 0;
const executor = {
  async execute(_, bus) {
    reach('execute');
    const parts = [{ text: `run ${++runs}` }];
    bus.publish(AgentEvent.message(Message.fromJSON({ messageId: 'r-1', role: 'ROLE_AGENT', parts })));
  },
};
const card = AgentCard.fromJSON({ supportedInterfaces: [{ protocolBinding: 'JSONRPC', protocolVersion: '1.0' }] });
const gateway = new AgentGateway({
  airlock: await Airlock.open(configPath),
  target: 'desk',
  requestHandler: new DefaultRequestHandler(card, new InMemoryTaskStore(), guardExecutor(executor)),
  authenticate: () => ({ tenant: 'acme', source: 'booker' }),
  leaseMs: diesAt === 'never' ? undefined : 300,
});
const guarded = guard(gateway, (request, response) => {
  reach('load');
  return gateway.jsonRpc(request, response);
});
const server = createServer(async (request, response) => {
  if (request.method === 'GET') response.end(JSON.stringify(await gateway.interrupted('acme')));
  else guarded(request, response);
}).listen(0, '127.0.0.1', () => process.send(server.address().port));
