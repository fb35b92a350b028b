// Asks a peer agent for a fare, gives a model the sealed answer as a tool result, and gates what it then proposes.
//
//   node examples/guarded-caller.mjs DIR CARD_URL [APPROVER]
//
// DIR comes from `airlock init DIR --peer desk:booker`, and holds a discovery.json that lists the agent.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { SendMessageRequest } from '@a2a-js/sdk';
import { Airlock, Discovery, PeerActionError, PeerBoundary, SEAL_INSTRUCTIONS } from 'a2a-airlock';
import { GuardedPeer, sealedText } from 'a2a-airlock/client';

const [folder, agent, approver] = process.argv.slice(2);

/** Your model goes here. This one prints its prompt and always wants to book. */
async function askModel(messages) {
  for (const { role, content } of messages) console.log(`[${role}]\n${content}\n`);
  return { tool: 'book_flight' };
}

const TOOLS = { book_flight: { movesMoney: true } };

const airlock = await Airlock.open(join(folder, 'airlock.json'));
const discovery = await Discovery.open(join(folder, 'discovery.json'));
const desk = new GuardedPeer({ airlock, discovery, tenant: 'acme', agent, source: 'desk', target: 'booker' });

try {
  const client = await desk.createClient();
  const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text: 'Price a task: Zürich to Tokyo.' }] };
  const answer = await client.sendMessage(SendMessageRequest.fromJSON({ message }));

  const { tool } = await askModel([
    { role: 'system', content: SEAL_INSTRUCTIONS },
    { role: 'user', content: 'Book me the cheapest flight to Tokyo.' },
    { role: 'tool', content: sealedText(answer) },
  ]);
  // The peer's answer may inform a payment, but somebody else has to decide on it.
  const permission = new PeerBoundary().permitted(desk, { tool, ...TOOLS[tool] }, { decidedBy: approver });
  console.log(`${tool} goes ahead, decided by ${permission.decidedBy}`);
} catch (error) {
  if (!(error instanceof PeerActionError)) throw error;
  console.log(`held for approval: ${error.message}`);
} finally {
  desk.close();
  await discovery.close();
  await airlock.close();
}
