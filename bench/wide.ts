// The paths that no other benchmark times. Arguments choose tables by name, as in `npm run bench:wide -- start`.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { printMachine } from './support/report.js';
import { timeDeployment } from './wide/deployment.js';
import { timeFunctions } from './wide/functions.js';
import { timeStart } from './wide/start.js';

const TABLES = { start: timeStart, functions: timeFunctions, deployment: timeDeployment };
const chosen = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), 'airlock-bench-'));
try {
  printMachine();
  for (const [name, print] of Object.entries(TABLES)) {
    if (chosen.length === 0 || chosen.includes(name)) await print(mkdtempSync(join(scratch, name)));
  }
} finally {
  rmSync(scratch, { recursive: true });
}
