// Sends messages through two gateway processes while they, their connections and their server are killed.
import { Command } from 'commander';
import { positiveInteger } from '../lib/cli/io.js';
import { soak } from './soak/run.js';

const { messages, rounds, minutes } = new Command('soak')
  .option('--messages <count>', 'how many messages', positiveInteger, 100_000)
  .option('--rounds <count>', 'how many times each kind of fault strikes', positiveInteger, 8)
  .option('--minutes <count>', 'fail after this long', positiveInteger, 20)
  .parse()
  .opts();

// By way of exit, so that the server and the gateways are taken down too.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(2));
setTimeout(() => {
  console.error(`FAIL: not done after ${minutes} minutes`);
  process.exit(1);
}, minutes * 60_000);

const violations = await soak({ messages, rounds, log: console.log });
for (const violation of violations.slice(0, 20)) console.error(violation);
console.log(violations.length === 0 ? 'PASS' : `FAIL: ${violations.length} violations`);
process.exit(violations.length === 0 ? 0 : 1);
