// A gateway process: the built package, called by its parent over IPC.
import { Airlock } from 'a2a-airlock';
import type { Answer, Call } from './processes.js';

const airlock = await Airlock.open(process.argv[2] as string).catch((error) => {
  // The parent starts another, which may find the server back.
  if (error.code === 'database_unavailable') process.exit(1);
  throw error;
});

async function answer(call: Call): Promise<Answer> {
  const result = await (call.operation === 'load'
    ? airlock.loadForContext(call.id, call.identity, { useId: call.useId })
    : airlock[call.operation](Buffer.from(call.body), call.identity));
  return { outcome: result.outcome, reason: result.reason, id: result.id, text: result.text };
}

let outbox: [number, Answer][] = [];
function flush(): void {
  process.send?.(outbox);
  outbox = [];
}

process.on('disconnect', () => process.exit(0));
process.on('message', (calls: [number, Call][]) => {
  for (const [number, call] of calls) {
    void answer(call).then((result) => outbox.push([number, result]) === 1 && setImmediate(flush));
  }
});
flush();
