import { after } from 'node:test';
import { Airlock } from '../../lib/index.js';
import { IDENTITY } from './cost.js';
import { checkExport } from './export.js';
import { checkGrowth } from './growth.js';
import { checkHttp } from './http.js';
import { checkRefusals } from './refusals.js';

const airlock = await Airlock.ephemeral({ peers: [{ source: IDENTITY.source, target: IDENTITY.target }] });
await checkRefusals(airlock);
await checkHttp(airlock);
await checkExport();
checkGrowth(airlock);
after(() => airlock.close());
