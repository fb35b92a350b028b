/** Processor time, which other programs on the machine disturb far less than they do the clock. */
async function cpuMsOf(work: () => unknown, times: number): Promise<number> {
  const before = process.cpuUsage();
  for (let turn = 0; turn < times; turn++) await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / times;
}

/** The least of a few tries, since compiling and collecting garbage only ever add. */
export async function leastCpuMs(work: () => unknown, tries: number, timesEach = 1): Promise<number> {
  let least = Infinity;
  for (let turn = 0; turn < tries; turn++) least = Math.min(least, await cpuMsOf(work, timesEach));
  return least;
}

export const MIB = 2 ** 20;
export const IDENTITY = { tenant: 'acme', source: 'booker', target: 'desk', workScope: 'trip-1' };

/** `parts` is JSON text. */
export const messageOf = (parts: string, more = ''): Buffer =>
  Buffer.from(`{"messageId":"${crypto.randomUUID()}","role":"ROLE_AGENT","parts":[${parts}]${more}}`);
