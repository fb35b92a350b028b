// npm run fuzz -- TARGET [SECONDS]. See docs/fuzzing.md.
import fc from 'fast-check';
import { checkAddon, fuzzNative } from './native.js';
import { passes } from './passes.js';

type Run = (target: string, seconds: number) => boolean | Promise<boolean>;

/** Each round has its own seed. AIRLOCK_FUZZ_SEED sets the first, so that a failure can be had again at once. */
async function fuzzScript(target: string, seconds: number): Promise<boolean> {
  const { properties }: { properties: Record<string, fc.IRawProperty<unknown>> } = await import(`./js/${target}.js`);
  const deadline = Date.now() + 1000 * seconds;
  let seed = Number(process.env.AIRLOCK_FUZZ_SEED ?? Date.now() % 2 ** 31);
  let runs = 0;
  do {
    for (const [name, property] of Object.entries(properties)) {
      const result = await fc.check(property, { seed, numRuns: 300 });
      runs += result.numRuns;
      if (!result.failed) continue;
      console.error(`${name}: ${fc.defaultReportMessage(result)}`, result.errorInstance);
      console.error(`To repeat it: AIRLOCK_FUZZ_SEED=${seed} npm run fuzz -- ${target} 1`);
      return false;
    }
    seed++;
  } while (Date.now() < deadline);
  console.log(`${runs} inputs`);
  return true;
}

/** The kernel ends the process if it passes either cap. V8 reserves too much address space for a cap on that. */
function checkLimits(): boolean {
  const caps = [`--data=${2 * 2 ** 30}`, '--cpu=180'];
  return passes('prlimit', [...caps, process.execPath, '--import=tsx', '--test-reporter=spec', 'fuzz/limits/main.ts']);
}

const TARGETS: Record<string, Run> = {
  parser: fuzzNative,
  canonical: fuzzNative,
  tape: fuzzNative,
  screen: fuzzNative,
  clean: fuzzNative,
  redact: fuzzNative,
  seal: fuzzNative,
  items: fuzzNative,
  der: fuzzScript,
  bundle: fuzzScript,
  a2a: fuzzScript,
  addon: checkAddon,
  limits: checkLimits,
};

const [wanted, duration = '60', ...extra] = process.argv.slice(2);
const chosen = Object.entries(TARGETS).filter(([name]) => wanted === 'all' || wanted === name);
if (chosen.length === 0 || !/^[1-9]\d*$/.test(duration) || extra.length > 0) {
  console.error(`Usage: npm run fuzz -- TARGET [SECONDS]\nTargets: ${Object.keys(TARGETS).join(', ')}, all`);
  process.exit(2);
}

const failed: string[] = [];
for (const [name, run] of chosen) {
  console.log(`-- ${name}`);
  if (!(await run(name, Number(duration)))) failed.push(name);
}
console.log(failed.length === 0 ? '-- passed' : `-- failed: ${failed.join(', ')}`);
process.exitCode = failed.length === 0 ? 0 : 1;
